import { array, int, record, string, timestamp, type ValueOf } from '../avro.ts';
import { link, linkOfFormat1 } from './link.ts';

export const attempt = record('Attempt', { at: timestamp, status: int, reason: string, address: string });

export type Attempt = ValueOf<typeof attempt>;

const queuedFields = {
  link,
  /** Failures that were charged to the URL or its host. */
  spent: int,
  /** Its latest failed attempts, whoever was to blame. */
  history: array(attempt),
};

/** What the frontier stores for each URL. */
export const queuedUrl = record('QueuedUrl', queuedFields);

export const queuedUrlOfFormat1 = record('QueuedUrl', { ...queuedFields, link: linkOfFormat1 });

export type QueuedUrl = ValueOf<typeof queuedUrl>;
