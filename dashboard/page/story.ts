import { byId, el } from './dom.ts';
import { ask, type Query } from './server.ts';

let turn = 0;

/** Opens what `weir explain` says of a URL or a host, and under it the text of the page that `textQuery` names. */
export async function openStory(target: string, job: string, textQuery?: Query): Promise<void> {
  const own = ++turn;
  const holder = byId('story');
  holder.replaceChildren(el('p', 'quiet', 'Looking it up'));
  byId<HTMLDialogElement>('detail').showModal();
  try {
    const [stories, page] = await Promise.all([
      target ? ask('explain', { target, job }) : [],
      textQuery && ask('text', textQuery),
    ]);
    if (own !== turn) return;
    holder.replaceChildren(
      ...stories.map((lines) =>
        el('dl', '', ...lines.flatMap(([label, text]) => [el('dt', '', label), el('dd', '', text)])),
      ),
      page?.text ? el('pre', '', page.text) : '',
    );
  } catch (error) {
    if (own === turn) holder.replaceChildren(error instanceof Error ? error.message : String(error));
  }
}
