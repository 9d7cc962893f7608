import { el } from '../dom.ts';
import { count, percent, sum } from '../format.ts';
import { crawled } from './samples.ts';
import type { Part, Size } from './wire.ts';

const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const COMPACT_FROM = 1e7;

export const sizeOf = (sizes: Size[]): Size => ({
  documents: sum(sizes, ({ documents }) => documents),
  tokens: sum(sizes, ({ tokens }) => tokens),
});

/** A number over a bar, which is full at `most`. Its tooltip has the exact number, and its share of `whole`. */
function measure(kind: keyof Size, value: number, most: number, whole: number): HTMLElement {
  const element = el('span', `measure ${kind}`, value < COMPACT_FROM ? count(value) : COMPACT.format(value));
  element.style.setProperty('--share', `${(100 * value) / Math.max(1, most)}%`);
  element.title = `${count(value)} ${kind}, ${percent(value, whole)}`;
  return element;
}

/** Gives the two measures of any one of `sizes`, on the scale of the largest. */
export function measuresFor(sizes: Size[]): (size: Size) => HTMLElement[] {
  const whole = sizeOf(sizes);
  const most = (kind: keyof Size) => Math.max(...sizes.map((size) => size[kind]));
  return (size) => (['documents', 'tokens'] as const).map((kind) => measure(kind, size[kind], most(kind), whole[kind]));
}

/** Documents and tokens side by side, since a few long documents can hold most of the tokens. */
export function partsTable(heading: string, parts: Part[]): HTMLElement {
  const measuresOf = measuresFor(parts);
  const row = (part: Part) =>
    el('tr', '', crawled('th', '', part.label), ...measuresOf(part).map((cell) => el('td', '', cell)));
  return el(
    'table',
    'parts',
    el('thead', '', el('tr', '', ...[heading, 'Documents', 'Tokens'].map((name) => el('th', '', name)))),
    el('tbody', '', ...parts.map(row)),
  );
}
