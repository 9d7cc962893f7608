import type { ReviewAction } from '../corpus/review/decide.ts';
import type { PageKey } from '../corpus/review/reviewable.ts';
import { readTarget } from '../monitor/target.ts';
import { UsageError } from '../support/errors.ts';
import { reviewPages } from '../topologies/review.ts';
import { type Selection, selectionSql } from './selection.ts';
import { type Options, withSession } from './session.ts';
import { reviewContextOf } from './sources.ts';

/** Batches are small, since each row holds a whole page, and their ids travel in a request's URL. */
const PAGE_SIZE = 150;

/** Selects held pages, or decided ones to undo. With no filter, all of them are selected. */
export type ReviewOptions = Options &
  Selection & {
    urls?: string[];
    /** The rule that a page narrowly broke, such as `too-short`. */
    rule?: string;
  };

export interface HeldPage {
  job: string;
  id: string;
  url: string;
  /** The rule, and its threshold. */
  doubt: string;
  /** What the rule measured. */
  value: number | null;
  title: string;
  text: string;
}

function selectedSql({ job, host, rule, urls = [] }: ReviewOptions) {
  const { where, parameters } = selectionSql({ job, host });
  const wanted = urls.map((text) => {
    const target = readTarget(text);
    if ('host' in target) throw new UsageError(`${text} is no URL. For all of a host's pages, use --host`);
    return target.url;
  });
  const conditions = [where];
  if (rule) conditions.push('startsWith(detail, {rule:String})');
  if (wanted.length > 0) conditions.push('url IN {urls:Array(String)}');
  return { where: conditions.join(' AND '), parameters: { ...parameters, rule: `${rule}:`, urls: wanted } };
}

const sessionOptions = ({ host: _, rule: __, urls: ___, ...options }: ReviewOptions): Options => options;

/** The pages that wait for a decision, oldest first. */
export async function heldPages({
  limit = 100,
  ...options
}: ReviewOptions & { limit?: number } = {}): Promise<HeldPage[]> {
  const { where, parameters } = selectedSql(options);
  return withSession(sessionOptions(options), 'reader', ({ backends }) =>
    backends.warehouse.select<HeldPage>(
      `SELECT job, id, url, detail AS doubt, value, JSONExtractString(draft, 'document', 'title') AS title,
         JSONExtractString(draft, 'document', 'text') AS text
       FROM verdicts WHERE verdict = 'review' AND ${where} ORDER BY decided_at, id LIMIT {limit:UInt32}`,
      { ...parameters, limit },
    ),
  );
}

/** The rows that each action applies to. A block page is held with no text, so there is nothing of it to accept. */
const CANDIDATES: Record<ReviewAction, string> = {
  accept: "verdicts WHERE verdict = 'review' AND draft != ''",
  reject: "verdicts WHERE verdict = 'review'",
  undo: '(SELECT job, id, url, host, doubt AS detail FROM reviews) WHERE 1',
};

/**
 * Accepts or rejects held pages, or undoes decisions, and returns how many. An accepted page still meets the user's
 * steps and the check for duplicates.
 */
export async function review(action: ReviewAction, options: ReviewOptions = {}): Promise<number> {
  const { where, parameters } = selectedSql(options);
  return withSession(sessionOptions(options), 'reader', async (session) => {
    const context = reviewContextOf(session);
    const sql = `SELECT job, id FROM ${CANDIDATES[action]} AND ${where} ORDER BY job, id`;
    const keys = await context.warehouse.select<PageKey>(sql, parameters);
    let decided = 0;
    while (keys.length > 0) decided += (await reviewPages(action, keys.splice(0, PAGE_SIZE), context)).length;
    return decided;
  });
}
