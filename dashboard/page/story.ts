import { type Change, go, onAddress, param } from './address.ts';
import { byId, el } from './dom.ts';
import { ZONE } from './format.ts';
import { ask, describeFailure } from './server.ts';

/** The address of the dialog on a URL or a host. With a page's `job` and `id`, it also shows that page's text. */
export const storyOf = (target: string, { job = '', id = '' } = {}): Change => ({ open: target, of: job, id });

async function readStory(): Promise<HTMLElement[]> {
  const [target, id, job] = [param('open'), param('id'), param('of', param('job'))];
  const [stories, page] = await Promise.all([
    target ? ask('explain', { target, job, zone: ZONE }).catch((error) => [[['Error', describeFailure(error)]]]) : [],
    id ? ask('text', { shelf: 'all', job, id }).catch((error) => ({ text: describeFailure(error) })) : undefined,
  ]);
  return [
    ...stories.map((lines) =>
      el('dl', '', ...lines.flatMap(([label, text]) => [el('dt', '', label), el('dd', '', text)])),
    ),
    ...(page?.text ? [el('pre', '', page.text)] : []),
  ];
}

/** Keeps the dialog open on what the address names: what `weir explain` says of it, and under that its text. */
export function followStory(): void {
  const [dialog, holder] = [byId<HTMLDialogElement>('detail'), byId('story')];
  const wanted = () => (param('open') || param('id')) && JSON.stringify([param('open'), param('id'), param('of')]);
  let shown = '';
  dialog.addEventListener('close', () => dialog.open || (wanted() && go(storyOf(''))));
  onAddress(async () => {
    const own = wanted();
    if (own === shown) return;
    shown = own;
    if (!own) return dialog.close();
    holder.replaceChildren(el('p', 'quiet', 'Looking it up'));
    dialog.showModal();
    const parts = await readStory();
    if (own === shown) holder.replaceChildren(...parts);
  });
}
