/** Counts over a sliding period, in a few spans. Oldest first. */
export type Spans = { since: number; count: number }[];

const SPANS_PER_PERIOD = 24;

/** A span counts until all of it has left the period, so the total errs high. */
const recent = (spans: Spans, periodMs: number, now: number): Spans =>
  spans.filter(({ since }) => now - since < periodMs + periodMs / SPANS_PER_PERIOD);

export const totalOf = (spans: Spans, periodMs: number, now: number): number =>
  recent(spans, periodMs, now).reduce((sum, { count }) => sum + count, 0);

export function withCount(spans: Spans, count: number, periodMs: number, now: number): Spans {
  const kept = recent(spans, periodMs, now);
  const last = kept.at(-1);
  if (count === 0) return kept;
  if (!last || now - last.since >= periodMs / SPANS_PER_PERIOD) return [...kept, { since: now, count }];
  return [...kept.slice(0, -1), { since: last.since, count: last.count + count }];
}
