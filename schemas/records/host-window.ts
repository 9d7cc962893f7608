import { int, long, map, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

/**
 * What one host did in one window. Verdicts follow their fetches by any length of time, so each of the two topics
 * gives a record of its own, with zeros for what only the other knows. The `host_windows` view adds them up.
 */
export const hostWindow = record('HostWindow', {
  host: string,
  domain: string,
  source: oneOf<'fetches' | 'verdicts'>(),
  window_start: timestamp,
  window_end: timestamp,
  /** Those that ended in the window. */
  requests: int,
  /** The host asked Weir to slow down: 429, 503 or a block page. */
  refused: int,
  /** Other failures that were charged to the host. */
  errors: int,
  /** All that did not succeed, by reason, whoever was to blame. */
  causes: map(int),
  latency_p50_ms: int,
  latency_p95_ms: int,
  latency_p99_ms: int,
  bytes: long,
  kept: int,
});

export type HostWindow = ValueOf<typeof hostWindow>;
