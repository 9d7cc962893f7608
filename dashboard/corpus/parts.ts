/** Turns counts by key into the few labelled parts that a chart can show. The parts of each always add up to the whole. */
import { formatCount } from '../../support/format.ts';
import type { Part, Size } from '../page/corpus/wire.ts';

type Counted = Size & { key: string };

/** The lower ends of the classes of length, in words. */
export const LENGTHS = [0, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000];
const MAX_PERIODS = 12;
/** How much of an ISO date names a day, a month and a year. */
const [DAY, MONTH, YEAR] = [10, 7, 4];

export const total = (sizes: Size[]): Size => ({
  documents: sizes.reduce((sum, { documents }) => sum + documents, 0),
  tokens: sizes.reduce((sum, { tokens }) => sum + tokens, 0),
});

/** Adds a last part for what the others leave of the whole, if they leave anything. */
export function withRest(parts: Part[], whole: Size, label: string): Part[] {
  const { documents, tokens } = total(parts);
  const rest = { label, documents: whole.documents - documents, tokens: whole.tokens - tokens };
  return rest.documents > 0 ? [...parts, rest] : parts;
}

/** From the shortest class that has a document to the longest. */
export function byLength(rows: Counted[]): Part[] {
  const parts = LENGTHS.map((from, at) => {
    const to = LENGTHS[at + 1];
    const label = to ? `${formatCount(from)} to ${formatCount(to - 1)}` : `${formatCount(from)} or more`;
    return { label, ...total(rows.filter(({ key }) => Number(key) === from)) };
  });
  const isUsed = ({ documents }: Part) => documents > 0;
  return parts.slice(parts.findIndex(isUsed), parts.findLastIndex(isUsed) + 1);
}

/** Newest first: by day, month or year, whichever is the finest that fits. Keys are ISO dates. */
export function byPeriod(rows: Counted[]): Part[] {
  const periodsBy = (length: number) => [...new Set(rows.map(({ key }) => key.slice(0, length)))].sort().reverse();
  const periods = periodsBy([DAY, MONTH].find((length) => periodsBy(length).length <= MAX_PERIODS) ?? YEAR);
  const parts = periods
    .slice(0, MAX_PERIODS)
    .map((label) => ({ label, ...total(rows.filter(({ key }) => key.startsWith(label))) }));
  return withRest(parts, total(rows), 'Earlier');
}
