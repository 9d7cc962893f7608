import { array, int, record, string, timestamp, type ValueOf } from '../avro.ts';
import { link } from './link.ts';

export const attempt = record('Attempt', { at: timestamp, status: int, reason: string, address: string });

export type Attempt = ValueOf<typeof attempt>;

/** What the frontier stores for each URL. */
export const queuedUrl = record('QueuedUrl', {
  link,
  /** Failures that were charged to the URL or its host. */
  spent: int,
  /** Its latest failed attempts, whoever was to blame. */
  history: array(attempt),
});

export type QueuedUrl = ValueOf<typeof queuedUrl>;
