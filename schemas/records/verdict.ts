import { double, nullable, record, string, timestamp, type ValueOf } from '../avro.ts';

/** What became of a URL. */
export const verdict = record('Verdict', {
  /** The id that its document has, or would have had. */
  id: string,
  fetch_id: string,
  job: string,
  url: string,
  host: string,
  /** `kept`, or the rule that kept it out of the corpus. */
  verdict: string,
  /** What the rule measured. */
  value: nullable(double),
  detail: string,
  /** The text that was dropped. Empty for a page that opted out. */
  text: string,
  text_expires_at: nullable(timestamp),
  /** For `review`: what to publish to `documents` in order to accept the page, as JSON. */
  draft: nullable(string),
  decided_at: timestamp,
});

export type Verdict = ValueOf<typeof verdict>;
