import { bytes, record, string, timestamp, type ValueOf } from '../avro.ts';

/** Takes a document out of the corpus. A version that is fetched later brings it back. */
export const withdrawal = record('Withdrawal', {
  id: string,
  job: string,
  /** Those of its draft, to be freed for another URL with the same text. Empty keeps that text out. */
  fingerprints: bytes,
  withdrawn_at: timestamp,
});

export type Withdrawal = ValueOf<typeof withdrawal>;
