import type { Warehouse } from '../../backends/warehouse.ts';
import type { JobBook } from '../../jobs/job.ts';
import type { Draft } from '../../schemas/records/document.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import { readStoredPages, revisionOf, type StoredPage } from '../curation/stored-pages.ts';
import { timeOf } from '../curation/version.ts';
import { draftFromJson } from '../draft.ts';
import { NO_SIGNATURE, signatureOf } from '../duplicates/signature.ts';
import { tokenize } from '../tokens.ts';
import type { Reviewable, ReviewRow } from './decide.ts';

export type PageKey = Pick<Verdict, 'job' | 'id'>;

const AMONG_KEYS = 'job IN {jobs:Array(String)} AND id IN {ids:Array(String)}';

const parametersOf = (keys: PageKey[]) => ({
  jobs: [...new Set(keys.map(({ job }) => job))],
  ids: keys.map(({ id }) => id),
});

/** A row with its times in milliseconds, as records have them. */
const inMilliseconds = (...columns: string[]) =>
  `* REPLACE (${columns.map((column) => `toUnixTimestamp64Milli(${column}) AS ${column}`)})`;

/** The draft that would put a document back as it is now. The warehouse may not have caught up with `decided` yet. */
function draftOf(stored: StoredPage, decided: Draft | undefined, jobs: JobBook): Draft {
  const { page, document } = stored;
  const isFiltered = jobs.get(page.job).settings.filter !== 'none';
  const { revises: _, ...draft } = revisionOf(
    stored,
    isFiltered ? signatureOf(page, tokenize(page.text)) : NO_SIGNATURE,
  );
  const latest = Math.max(Date.parse((document ?? page).fetched_at), decided ? timeOf(decided) : 0);
  return { ...draft, document: { ...page, fetched_at: new Date(latest).toISOString() }, is_restored: true };
}

const parsed = (json?: string | null) => (json ? draftFromJson(json) : undefined);

/** Those of the pages that a person may decide: the held, the kept, and those that were decided before. */
export async function readReviewable(keys: PageKey[], warehouse: Warehouse, jobs: JobBook): Promise<Reviewable[]> {
  const [verdicts, reviews] = await Promise.all([
    warehouse.select<Verdict>(
      `SELECT ${inMilliseconds('decided_at', 'text_expires_at')} FROM verdicts WHERE ${AMONG_KEYS}`,
      parametersOf(keys),
    ),
    warehouse.select<ReviewRow>(
      `SELECT ${inMilliseconds('decided_at')} FROM reviews_rows FINAL WHERE ${AMONG_KEYS}`,
      parametersOf(keys),
    ),
  ]);
  const kept = verdicts.filter(({ verdict }) => verdict === 'kept');
  const stored = kept.length > 0 ? await readStoredPages(warehouse, AMONG_KEYS, parametersOf(kept)) : [];

  return verdicts.flatMap((verdict): Reviewable | [] => {
    const last = reviews.find(({ id, fetch_id }) => id === verdict.id && fetch_id === verdict.fetch_id);
    if (verdict.verdict === 'review')
      return { verdict, last, doubt: verdict.detail, value: verdict.value, draft: parsed(verdict.draft) };
    const page = stored.find(({ page }) => page.id === verdict.id);
    // A document that was never held is taken as it stands, since `weir recurate` may have changed it since a decision.
    if (page?.document && !last?.doubt && last?.decision !== 'rejected')
      return { verdict, last, doubt: '', value: null, draft: draftOf(page, parsed(last?.draft), jobs) };
    return last ? { verdict, last, doubt: last.doubt, value: last.value, draft: parsed(last.draft) } : [];
  });
}
