import { array, nullable, record, string, timestamp, type ValueOf } from '../avro.ts';
import { link } from './link.ts';
import { attempt } from './queued-url.ts';

export const deadLetter = record('DeadLetter', {
  id: string,
  stage: string,
  job: string,
  url: string,
  host: string,
  reason: string,
  detail: string,
  history: array(attempt),
  /** The start of a record that could not be read. */
  payload: string,
  /** What to publish in order to try again. */
  link: nullable(link),
  failed_at: timestamp,
});

export type DeadLetter = ValueOf<typeof deadLetter>;
