/**
 * The three tables that hold pages, and the SQL for each field of a page in each. They are read in place of their
 * views, which cost four to ten times as much, so a row may be one that a later row has replaced.
 */
import type { PagesTab } from '../page/wire.ts';

/** A row of `verdicts_rows` may still hold a text that has expired, which its view hides. */
export const IS_STORED = 'text_expires_at > now64(3)';

const unexpired = (sql: string) => `if(${IS_STORED}, ${sql}, '')`;

const CORPUS = {
  table: 'corpus_rows',
  filter: 'NOT withdrawn',
  shelf: "'kept'",
  time: 'fetched_at',
  label: 'language',
  summary: 'title',
  title: 'title',
  text: 'text',
  verdict: "'kept'",
  value: 'NULL',
  detail: "''",
};

export type Store = typeof CORPUS;

const VERDICTS: Store = {
  table: 'verdicts_rows',
  filter: "verdict NOT IN ('kept', 'failed')",
  shelf: "if(verdict = 'review', 'held', 'dropped')",
  time: 'decided_at',
  label: 'verdict',
  summary: 'detail',
  title: unexpired("JSONExtractString(page, 'title')"),
  text: unexpired('text'),
  verdict: 'verdict',
  value: 'value',
  detail: 'detail',
};

const DEAD_LETTERS: Store = {
  table: 'dead_letters_rows',
  filter: '1',
  shelf: "'dead'",
  time: 'failed_at',
  label: 'reason',
  summary: 'detail',
  title: "''",
  text: 'payload',
  verdict: "'failed'",
  value: 'NULL',
  detail: "concat(reason, ' ', detail)",
};

export const STORES: Record<PagesTab | 'all', Store[]> = {
  all: [CORPUS, VERDICTS, DEAD_LETTERS],
  kept: [CORPUS],
  held: [VERDICTS],
  dropped: [VERDICTS],
  dead: [DEAD_LETTERS],
};

export const AMONG = 'job IN {jobs:Array(String)} AND id IN {ids:Array(String)}';

/** The parameters of `AMONG`. */
export const among = (pages: { job: string; id: string }[]) => ({
  jobs: [...new Set(pages.map(({ job }) => job))],
  ids: pages.map(({ id }) => id),
});

/** Selects `columns` of those pages `AMONG` the parameters that are in `store` now. */
export const selectLatest = ({ table, filter, time }: Store, columns: string): string =>
  `SELECT * EXCEPT is_listed FROM (
     SELECT job, id, ${columns}, ${filter} AS is_listed FROM ${table} WHERE ${AMONG} ORDER BY ${time} DESC LIMIT 1 BY job, id
   ) WHERE is_listed`;
