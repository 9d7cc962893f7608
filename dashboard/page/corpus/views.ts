import { go, inJob, param } from '../address.ts';
import { button, card, el, heading } from '../dom.ts';
import { clock } from '../format.ts';
import { follow } from '../server.ts';
import { boundCard } from './bound-chooser.ts';
import { contentsCards } from './contents.ts';
import { sampleList } from './samples.ts';
import { fromServer, randomStart } from './source.ts';
import type { Contents } from './wire.ts';

/** The contents cost a pass over the corpus, and would move under the reader, so they are read again only on request. */
function followContents(
  root: HTMLElement,
  cardsOf: (contents: Contents) => HTMLElement[],
  isStale = () => false,
): void {
  const holder = root.appendChild(el('div', 'corpus wide', el('p', 'quiet', 'Counting')));
  let drawn: Contents | undefined;
  function draw(contents: Contents): void {
    if (contents === drawn && !isStale()) return;
    drawn = contents;
    const age = el('p', 'quiet', `As of ${clock(contents.readAt)}. `, button('Count again', 'link', refresh));
    holder.replaceChildren(age, ...cardsOf(contents));
  }
  const refresh = follow('corpus', inJob, draw, holder, { polls: false });
}

export function mountCorpus(root: HTMLElement): void {
  followContents(root, (contents) => contentsCards(contents, fromServer));

  const list = sampleList(fromServer);
  const others = button('Show others', 'push', () => go({ sample: randomStart() }));
  const random = root.appendChild(card('wide', el('div', 'bar', heading('Random samples'), others), list.element));
  random.dataset.card = 'random';
  let drawn: string[] | undefined;
  function draw(ids: string[]): void {
    if (ids !== drawn) void list.show(ids);
    drawn = ids;
  }
  follow('random', () => ({ ...inJob(), start: param('sample') }), draw, random, { polls: false });
}

export function mountBounds(root: HTMLElement): void {
  const inAddress = () => ({ score: param('score'), bound: param('bound') });
  let shown = '';
  function cardsOf(contents: Contents): HTMLElement[] {
    shown = JSON.stringify(inAddress());
    const first = { score: param('score'), bound: Number.parseFloat(param('bound')) };
    return [
      boundCard(contents, fromServer, first, ({ score = '', bound }) => {
        const change = { score, bound: String(bound ?? '') };
        shown = JSON.stringify(change);
        go(change, { replace: true });
      }),
    ];
  }
  followContents(root, cardsOf, () => shown !== JSON.stringify(inAddress()));
}
