import { link } from '../address.ts';
import { figure } from '../corpus/contents.ts';
import { aboutPage, crawled } from '../corpus/samples.ts';
import type { Sample } from '../corpus/wire.ts';
import { badge, button, type Child, el } from '../dom.ts';
import { count, readableUrl } from '../format.ts';
import { storyOf } from '../story.ts';
import type { Decided, Decisions } from './wire.ts';

const NO_TEXT = 'It has no text to accept. If it was a block page, weir retry --cause block-page fetches it again.';

export const pageParts = (page: Sample): Child[] => [
  ...aboutPage(page),
  page.characters > 0 ? crawled('div', 'text', page.text) : el('p', 'quiet', NO_TEXT),
];

function decidedRow(row: Decided, undo?: (row: Decided) => void): HTMLElement {
  const { url, decision, verdict } = row;
  const isOverruled = !['kept', decision].includes(verdict);
  const undoButton = undo && button('Undo', 'link', () => undo(row));
  if (undoButton) undoButton.dataset.key = row.id;
  return el(
    'li',
    '',
    badge(decision === 'accepted' ? 'kept' : 'failed', decision),
    isOverruled && badge('dropped', `now ${verdict}`),
    undoButton,
    link(readableUrl(url), 'link crawled', storyOf(url, row)),
  );
}

export const decisionParts = (
  { isOn, held, accepted, rejected, recent }: Decisions,
  undo: (row: Decided) => void,
): Child[] => [
  el(
    'div',
    'figures',
    figure('Held', count(held)),
    figure('Accepted', count(accepted)),
    figure('Rejected', count(rejected)),
  ),
  el('ul', 'recent', ...recent.map((row) => decidedRow(row, isOn ? undo : undefined))),
  el('p', 'quiet', el('code', '', 'weir train --reviews --out mine.json'), ' learns a score from them.'),
];
