import type { Fetch } from '../schemas/records/fetch.ts';
import type { Bound, Pacing } from '../schemas/records/pacing.ts';
import { type Signal, signalOf } from './signal.ts';

/** One request, as the controller sees it. */
export interface Sample {
  signal: Signal;
  startedAt: number;
  /** Undefined unless a page was served. A site's own files and error pages come at another speed. */
  latencyMs: number | undefined;
  pacing: Pacing;
}

export function samplesOf(fetches: Fetch[]): Sample[] {
  const samples: Sample[] = [];
  for (const { outcome, blame, reason, attempt, kind, latency_ms, started_at, pacing } of fetches) {
    if (!pacing) continue;
    const signal = signalOf(outcome, blame, reason, attempt > 1);
    samples.push({
      signal,
      startedAt: started_at,
      latencyMs: outcome === 'ok' && kind === 'page' ? latency_ms : undefined,
      pacing,
    });
  }
  return samples;
}

/** Whether a limit held back a good part of the requests. Those sent under an earlier value of it prove nothing of this one. */
export function wasBinding(samples: Sample[], limit: Exclude<Bound, 'other'>, value: number): boolean {
  const underIt = samples.filter(({ pacing }) => pacing[limit] === value);
  const bound = underIt.filter(({ pacing, signal }) => pacing.bound_by === limit && signal === 'served');
  // Requests tend to end together, and then only the first of each round has waited for a connection.
  const oneIn = limit === 'rate' ? 3 : 2 * value;
  return bound.length > 0 && bound.length * oneIn >= underIt.length;
}

/** `sorted` is ascending. Zero if it is empty. */
export const quantile = (sorted: number[], share: number): number =>
  sorted[Math.max(0, Math.ceil(share * sorted.length) - 1)] ?? 0;
