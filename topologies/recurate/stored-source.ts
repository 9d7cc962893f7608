import type { Warehouse } from '../../backends/warehouse.ts';
import { readStoredPages, type StoredPage } from '../../corpus/curation/stored-pages.ts';
import { classOf, isOptOut, VERDICTS } from '../../schemas/verdicts.ts';

const [ROWS_A_QUERY, BYTES_A_QUERY] = [4000, 16 * 2 ** 20];
/** A person decided the first, and the others never had a text to keep. */
const FINAL = ['rejected', 'no-text', 'scanned-pdf'];

/** The verdicts that other settings may overturn. */
const OPEN_VERDICTS = Object.keys(VERDICTS).filter(
  (name) =>
    name === 'items' || name === 'review' || (classOf(name) === 'dropped' && !isOptOut(name) && !FINAL.includes(name)),
);

/** These depend on which other pages the corpus has. */
const FOR_OTHER_PAGES = ['duplicate', 'near-duplicate', 'repeat', 'empty-template'];

export interface PageChoice {
  /** By id, why each page that the job no longer reaches is out of its scope. */
  outside?: Map<string, string>;
  /** The ids of the pages to judge, along with their likely copies. All are judged by default. */
  only?: Set<string>;
}

export type PageToJudge = StoredPage & { outOfScope?: string };

/** How many dropped pages can be judged again, and how many cannot, since their text is gone. */
export async function countDropped(warehouse: Warehouse, job: string) {
  const [counts] = await warehouse.select<{ withText: number; withoutText: number }>(
    `SELECT countIf(page != '') AS withText, countIf(page = '') AS withoutText FROM verdicts
     WHERE job = {job:String} AND verdict IN {verdicts:Array(String)}`,
    { job, verdicts: OPEN_VERDICTS },
  );
  return counts ?? { withText: 0, withoutText: 0 };
}

/** Ids are hashes, so equal ranges of them hold about equally many pages. */
async function rangesOf(warehouse: Warehouse, job: string): Promise<{ from: string; to: string }[]> {
  const sizeOf = (table: string) => `SELECT length(text) AS size FROM ${table} WHERE job = {job:String}`;
  const [{ rows = 0, bytes = 0 } = {}] = await warehouse.select<{ rows: number; bytes: number }>(
    `SELECT count() AS rows, sum(size) AS bytes FROM (${sizeOf('corpus_rows')} UNION ALL ${sizeOf('verdicts_rows')})`,
    { job },
  );
  const count = Math.ceil(Math.max(rows / ROWS_A_QUERY, bytes / BYTES_A_QUERY));
  const idAt = (index: number) =>
    index === count
      ? '~'
      : Math.floor((index / count) * 2 ** 32)
          .toString(16)
          .padStart(8, '0');
  return Array.from({ length: count }, (_, index) => ({ from: idAt(index), to: idAt(index + 1) }));
}

/** A job's documents and then its dropped pages, so that a text which a document gives up is free for its duplicate. */
export async function* storedPagesOf(
  warehouse: Warehouse,
  job: string,
  { outside, only }: PageChoice = {},
): AsyncIterable<PageToJudge> {
  function chosen(stored: StoredPage): PageToJudge[] {
    const [{ id }, verdict] = [stored.page, stored.verdict?.verdict ?? ''];
    if (only && !only.has(id) && !FOR_OTHER_PAGES.includes(verdict)) return [];
    // With no word on the job's reach, a page that was set aside stays so.
    if (!outside && verdict === 'out-of-scope') return [];
    return [{ ...stored, outOfScope: outside?.get(id) }];
  }
  const ranges = await rangesOf(warehouse, job);
  const inRange = 'job = {job:String} AND id >= {from:String} AND id < {to:String}';
  for (const range of ranges) {
    const pages = await readStoredPages(warehouse, inRange, { job, ...range });
    yield* pages.filter(({ document }) => document).flatMap(chosen);
  }
  const isDropped = `${inRange} AND id IN (SELECT id FROM verdicts WHERE ${inRange} AND verdict IN {verdicts:Array(String)})`;
  const verdicts = [...OPEN_VERDICTS, 'out-of-scope'];
  for (const range of ranges) {
    const pages = await readStoredPages(warehouse, isDropped, { job, ...range, verdicts });
    yield* pages.filter(({ document }) => !document).flatMap(chosen);
  }
}
