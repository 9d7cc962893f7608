import { hash } from 'node:crypto';
import type { Document, Draft } from '../schemas/records/document.ts';
import type { PageSigns } from './formats/page-content.ts';

/** The warehouse cannot hold a time outside these. */
const [EARLIEST, LATEST] = [Date.UTC(1900, 0, 2), Date.UTC(2299, 11, 30)];
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:T(?:[01]\d|2[0-3]):\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:\d\d)?)?$/;

export const contentHashOf = (text: string): Document['content_hash'] => hash('sha256', text);

/** Null for what is no real time in ISO 8601, such as the year 1 or 30 February, which would fail a whole insert. */
export function storableTime(time: string | null): string | null {
  const day = ISO_TIME.exec(time ?? '')?.[1];
  const at = Date.parse(time ?? '');
  return day && at >= EARLIEST && at <= LATEST && new Date(day).toISOString().startsWith(day) ? time : null;
}

/** How a page that waits for review is kept in the `draft` column of `verdicts`. */
export const draftToJson = (draft: Draft): string =>
  JSON.stringify({
    ...draft,
    fingerprints: draft.fingerprints.toString('hex'),
    passages: draft.passages.toString('hex'),
  });

export function draftFromJson(json: string): Draft {
  const draft = JSON.parse(json);
  // Format 1 held pages with no scores. The curate stage gives them theirs.
  const document = { scores: {}, token_count: 0, ...draft.document };
  const [fingerprints, passages] = [draft.fingerprints, draft.passages ?? ''].map((hex) => Buffer.from(hex, 'hex'));
  return { is_accepted: false, is_restored: false, ...draft, document, fingerprints, passages };
}

/** The column `page` of `verdicts`. The text has a column of its own. */
export type PageFacts = Omit<Document, 'text'> & { signs?: PageSigns };

/** What a verdict stores of a page, for as long as the job keeps dropped text. */
export const storedWithVerdict = ({ text, ...facts }: Document, keepTextMs: number, signs?: PageSigns) => ({
  text,
  keepTextMs,
  scores: facts.scores,
  page: text === '' ? '' : JSON.stringify({ ...facts, signs } satisfies PageFacts),
});
