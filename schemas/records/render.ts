import { int, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

/** Why a page was taken to need its scripts, as `weir explain` says it. The names are stored and public. */
export const RENDER_CAUSES = {
  always: 'the job renders every page',
  'hash-route': 'its URL is a hash route',
  'hash-links': 'it links to hash routes',
  'no-text': 'it had no text of its own',
  'empty-container': 'the place for its text was empty',
  'no-links': 'it had no links',
  'no-headline': 'it had an empty box, no headline and little text',
  'same-text': 'its text was that of another page of the site',
  pattern: 'rendering added to the last page like it',
} as const;

export type RenderCause = keyof typeof RENDER_CAUSES;

export const RENDER_OUTCOMES = {
  data: "its text was taken from its scripts' data",
  gained: 'the browser added to it',
  unchanged: 'the browser added nothing',
  spared: 'it was left as it came',
  failed: 'the browser failed',
} as const;

export type RenderOutcome = keyof typeof RENDER_OUTCOMES;

/** What was done about one fetched page that seemed to need its scripts. */
export const render = record('Render', {
  /** The id of the page's row in `fetches`. */
  fetch_id: string,
  job: string,
  url: string,
  host: string,
  cause: oneOf<RenderCause>(),
  outcome: oneOf<RenderOutcome>(),
  detail: string,
  /** The requests that the browser was answered, from the network or the cache, and those that it was refused. */
  requests: int,
  refused: int,
  /** Bytes of the page's own text, without white space. */
  text_before: int,
  text_after: int,
  duration_ms: int,
  rendered_at: timestamp,
});

export type Render = ValueOf<typeof render>;
