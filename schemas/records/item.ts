import { map, record, string, timestamp, type ValueOf } from '../avro.ts';

/** The fields that one rule read from one visit to a page. */
export const item = record('Item', {
  /** Comes from the fetch, so a replay gives the same item and a revisit a new one. */
  id: string,
  job: string,
  rule: string,
  url: string,
  host: string,
  /** A JSON object. */
  fields: string,
  metadata: map(string),
  fetch_id: string,
  fetched_at: timestamp,
});

export type ItemRecord = ValueOf<typeof item>;
