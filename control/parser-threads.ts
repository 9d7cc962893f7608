/**
 * A parser thread costs 150 MB, and seconds of CPU until its code is compiled. So a worker starts with one, and adds
 * others only when they would read more pages.
 */

/** With less, the threads would only take turns on the cores that the others use. */
const LEAST_SPARE_CORES = 0.5;
/** Past this, the threads are held by slow pages, and the others should not wait for those. */
const STUCK_MS = 2000;

/** A period at whose start and end pages waited for a thread. */
export interface Backlog {
  /** Cores that the worker may use, and that were idle. */
  spareCores: number;
  /** Since a thread last finished a batch, or since the wait began. */
  stalledMs: number;
}

export function threadsToAdd({ spareCores, stalledMs }: Backlog): number {
  if (spareCores >= LEAST_SPARE_CORES) return Math.round(spareCores);
  return stalledMs >= STUCK_MS ? 1 : 0;
}
