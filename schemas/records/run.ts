import { nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

/** `paused` and `held` are a crawl that ended by itself, since its job was paused or its hosts ask for a long wait. */
export type RunEnding = 'finished' | 'page-limit' | 'paused' | 'held' | 'time-limit' | 'interrupted' | 'crashed';

/** One run of `weir crawl` or `weir run`. A run that was killed could not write its end. */
export const run = record('Run', {
  worker: string,
  /** The job that `weir crawl` ran for. Empty for `weir run`, which serves all jobs. */
  job: string,
  started_at: timestamp,
  ended_at: nullable(timestamp),
  ending: nullable(oneOf<RunEnding>()),
  /** The error that ended a run that crashed. */
  detail: string,
});

export type Run = ValueOf<typeof run>;
