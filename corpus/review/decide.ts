/**
 * A person may accept or reject a page that is held or kept, and undo that. Each decision is worked out from the page
 * as it was before the first one, which the table `reviews` keeps, so any may follow any other. It reaches the corpus
 * as a draft or a deletion that is dated a millisecond after the last, so the curator takes them in order.
 */
import type { Draft } from '../../schemas/records/document.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import { isWithheld } from '../../schemas/verdicts.ts';
import { type Ruling, verdictOf } from '../../urls/reports.ts';
import { deletionOf } from '../curation/deletions.ts';
import { timeOf, type Version } from '../curation/version.ts';
import { draftToJson, storedWithVerdict } from '../draft.ts';

export const DECISIONS = { accept: 'accepted', reject: 'rejected', undo: 'undone' } as const;

export type ReviewAction = keyof typeof DECISIONS;
export type ReviewDecision = (typeof DECISIONS)[ReviewAction];

/** A row of `reviews_rows`. */
export interface ReviewRow extends Pick<Verdict, 'id' | 'fetch_id' | 'job' | 'url' | 'host' | 'value' | 'decided_at'> {
  decision: ReviewDecision;
  /** Why the page was held. Empty if it was in the corpus. */
  doubt: string;
  draft: string;
}

export interface Reviewable extends Pick<ReviewRow, 'doubt' | 'value'> {
  verdict: Verdict;
  /** A block page is held without one. */
  draft?: Draft;
  /** The last decision on this fetch of the page. */
  last?: Pick<ReviewRow, 'decision' | 'decided_at'>;
}

export interface ReviewChange {
  review: ReviewRow;
  /** To be stored at once. The curate stage's own verdict replaces it. */
  verdict?: Verdict;
  /** For the curate stage. */
  version?: Version;
}

/** The verdicts that a decision may overturn. Any other is a rule's, which met the page after it was accepted. */
const OPEN_TO_REVIEW = ['review', 'kept', 'accepted', 'rejected'];

const belongsInCorpus = ({ doubt }: Reviewable, decision: ReviewDecision = 'undone'): boolean =>
  decision === 'accepted' || (decision === 'undone' && doubt === '');

const justLater = (draft: Draft): Draft => ({
  ...draft,
  document: { ...draft.document, fetched_at: new Date(timeOf(draft) + 1).toISOString() },
});

type Effect = Pick<ReviewChange, 'verdict' | 'version'>;

function admission(page: Reviewable, draft: Draft, is_accepted: boolean): Effect {
  const { verdict, last } = page;
  if (!OPEN_TO_REVIEW.includes(verdict.verdict)) return {};
  if (verdict.verdict === 'kept' && belongsInCorpus(page, last?.decision))
    return { verdict: { ...verdict, detail: is_accepted ? 'accepted' : '' } };
  return { verdict: { ...verdict, verdict: 'accepted', draft: null }, version: { ...draft, is_accepted } };
}

function exclusion(
  page: Reviewable,
  draft: Draft | undefined,
  ruling: Ruling,
  keepTextMs: number,
  now: number,
): Effect {
  const { id, job, url, fetch_id } = page.verdict;
  if (isWithheld(page.verdict.verdict)) return {};
  const stored = draft && storedWithVerdict(draft.document, keepTextMs);
  const verdict = { ...verdictOf({ job, url, fetchId: fetch_id }, { ...ruling, ...stored }, now), id };
  const isUnknownToCurate = page.doubt !== '' && !page.last;
  return { verdict, version: draft && !isUnknownToCurate ? deletionOf(verdict, timeOf(draft), true) : undefined };
}

/** Undefined if there is nothing to undo, or no text to accept. */
export function decide(
  page: Reviewable,
  action: ReviewAction,
  keepTextMs: number,
  now: number,
): ReviewChange | undefined {
  const { doubt, value, last } = page;
  const decision = DECISIONS[action];
  if (action === 'undo' ? (last?.decision ?? 'undone') === 'undone' : action === 'accept' && !page.draft)
    return undefined;

  const draft = page.draft && justLater(page.draft);
  const json = draft && draftToJson(draft);
  const ruling: Ruling =
    action === 'reject'
      ? { verdict: 'rejected', detail: doubt, value: value ?? undefined }
      : { verdict: 'review', detail: doubt, value: value ?? undefined, draft: json };
  const { verdict, version } =
    draft && belongsInCorpus(page, decision)
      ? admission(page, draft, action === 'accept')
      : exclusion(page, draft, ruling, keepTextMs, now);

  const { id, fetch_id, job, url, host } = page.verdict;
  const decided_at = Math.max(now, (last?.decided_at ?? 0) + 1);
  return {
    review: { id, fetch_id, job, url, host, decision, doubt, value, draft: json ?? '', decided_at },
    // Just newer than the row that it replaces, so that the curate stage's verdict wins whatever the clocks say.
    verdict: verdict && { ...verdict, decided_at: page.verdict.decided_at + 1 },
    version,
  };
}
