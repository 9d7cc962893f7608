import { array, nullable, record, string, timestamp, type ValueOf } from '../avro.ts';
import { link, linkOfFormat1 } from './link.ts';
import { attempt } from './queued-url.ts';

const deadLetterFields = {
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
};

export const deadLetter = record('DeadLetter', deadLetterFields);

export const deadLetterOfFormat1 = record('DeadLetter', { ...deadLetterFields, link: nullable(linkOfFormat1) });

export type DeadLetter = ValueOf<typeof deadLetter>;
