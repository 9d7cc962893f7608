import type { Warehouse } from '../../backends/warehouse.ts';
import { originalIdOf, reasonOf } from '../../monitor/explain/reason.ts';
import { choice, count } from '../../schemas/settings/kinds.ts';
import { withGrace } from '../../support/grace.ts';
import type { PageRow, Pages, PagesTab } from '../page/wire.ts';
import { inJob, route, words } from '../route.ts';
import { searchFor } from './search.ts';
import { IN_JOB } from './traffic.ts';

const PAGE_SIZE = 15;
/** A search of the texts that takes longer goes on, and meanwhile the page gets what URLs and titles gave. */
const TEXT_SEARCH_MS = 1500;

const VERDICTS = {
  ...{ view: 'verdicts', time: 'decided_at', label: 'verdict', summary: 'detail', text: 'text' },
  ...{ title: "JSONExtractString(page, 'title')", verdict: 'verdict', value: 'value', detail: 'detail' },
};
/** Where each kind of page is stored, and the SQL for each of its fields. */
const TABS = {
  kept: {
    ...{ view: 'corpus', filter: '1', time: 'fetched_at', label: 'language', summary: 'title', text: 'text' },
    ...{ title: 'title', verdict: "'kept'", value: 'NULL', detail: "''" },
  },
  held: { ...VERDICTS, filter: "verdict = 'review'" },
  dropped: { ...VERDICTS, filter: "verdict NOT IN ('kept', 'review', 'failed')" },
  dead: {
    ...{ view: 'dead_letters', filter: '1', time: 'failed_at', label: 'reason', summary: 'detail', text: 'payload' },
    ...{ title: "''", verdict: "'failed'", value: 'NULL', detail: "concat(reason, ' ', detail)" },
  },
};

/** The tab, under the name that it has in the routes' queries. */
const shelf = choice('all', 'kept', 'held', 'dropped', 'dead').default('kept');
const tabsOf = (tab: PagesTab | 'all') => (tab === 'all' ? (Object.keys(TABS) as PagesTab[]) : [tab]);

export interface PageQuestion {
  shelf: PagesTab | 'all';
  job: string;
  search: string;
  label: string;
  page: number;
}

type Found = Pick<PageRow, 'shelf' | 'job' | 'id' | 'at'> & { rank: number };

/** The best matches first, and then the newest. Pages with the words in any order count only if none has the phrase. */
async function find(warehouse: Warehouse, question: PageQuestion, inTexts: boolean): Promise<Found[]> {
  const search = question.search.trim() === '' ? undefined : searchFor(question.search);
  const selects = tabsOf(question.shelf).map((tab) => {
    const { view, filter, time, label, title, verdict, detail, text } = TABS[tab];
    const page = { names: `concat(${title}, ' ', ${verdict}, ' ', ${detail})`, text: inTexts ? text : undefined };
    return `SELECT '${tab}' AS shelf, job, id, toUnixTimestamp64Milli(${time}) AS at, ${search?.rank(page) ?? 0} AS rank
      FROM ${view} WHERE ${filter} AND ${IN_JOB} AND ({label:String} = '' OR ${label} = {label:String})
        AND ${search?.matches(page) ?? 1}`;
  });
  const found = await warehouse.select<Found>(
    `SELECT * FROM (${selects.join(' UNION ALL ')}) ORDER BY rank DESC, at DESC, id LIMIT {limit:UInt32}`,
    { ...question, ...search?.parameters, limit: (question.page + 1) * PAGE_SIZE + 1 },
  );
  return found.filter(({ rank }) => rank > 0 || found[0]?.rank === 0).slice(question.page * PAGE_SIZE);
}

const AMONG = 'job IN {jobs:Array(String)} AND id IN {ids:Array(String)}';

async function rowsOf(warehouse: Warehouse, found: Found[]): Promise<PageRow[]> {
  if (found.length === 0) return [];
  const selects = [...new Set(found.map(({ shelf }) => shelf))].map((tab) => {
    const { view, filter, label, summary, title, verdict, value, detail } = TABS[tab];
    return `SELECT '${tab}' AS shelf, job, id, url, leftUTF8(${summary}, 300) AS summary, toString(${label}) AS label,
        leftUTF8(${title}, 300) AS heading, toString(${verdict}) AS rule, ${value} AS measured, leftUTF8(${detail}, 300) AS why
      FROM ${view} WHERE ${filter} AND ${AMONG}`;
  });
  type Stored = Omit<PageRow, 'at' | 'title' | 'reason'> & {
    heading: string;
    rule: string;
    measured: number | null;
    why: string;
  };
  const jobs = found.map(({ job }) => job);
  const stored = await warehouse.select<Stored>(selects.join(' UNION ALL '), { jobs, ids: found.map(({ id }) => id) });
  const rulingOf = ({ rule, measured, why }: Stored) => ({ verdict: rule, value: measured, detail: why });
  const ids = stored.flatMap((row) => originalIdOf(rulingOf(row)) ?? []);
  const originals =
    ids.length > 0
      ? await warehouse.select<{ id: string; url: string }>(`SELECT id, url FROM verdicts_rows WHERE ${AMONG}`, {
          jobs,
          ids,
        })
      : [];

  return found.flatMap(({ shelf, job, id, at }) => {
    const row = stored.find((each) => each.shelf === shelf && each.job === job && each.id === id);
    if (!row) return [];
    const { url, summary, label, heading } = row;
    const original = originals.find((each) => each.id === originalIdOf(rulingOf(row)));
    const reason = shelf === 'kept' ? '' : shelf === 'dead' ? summary : reasonOf(rulingOf(row), original?.url);
    return { shelf, job, id, url, summary, label, at, title: heading, reason };
  });
}

export async function readPages(warehouse: Warehouse, question: PageQuestion, inTexts = true): Promise<Pages> {
  const found = await find(warehouse, question, inTexts);
  const rows = await rowsOf(warehouse, found.slice(0, PAGE_SIZE));
  return { rows, hasMore: found.length > PAGE_SIZE, isPartial: !inTexts };
}

const page = count()
  .refine((page) => page < 1000, 'expected a page under 1000')
  .default(0);

export const pagesRoute = route({ ...inJob, shelf, search: words, label: words, page }, async (figures, question) => {
  const read = (inTexts: boolean) =>
    figures.shared(['pages', question, inTexts], () => readPages(figures.crawl.warehouse, question, inTexts));
  const whole = read(true);
  if (question.search === '') return whole;
  return (await withGrace(whole, TEXT_SEARCH_MS)) ?? Promise.race([whole, read(false)]);
});

export async function readText(warehouse: Warehouse, tab: PagesTab | 'all', job: string, id: string) {
  for (const { view, text } of tabsOf(tab).map((each) => TABS[each])) {
    const sql = `SELECT ${text} AS whole FROM ${view} WHERE job = {job:String} AND id = {id:String}`;
    const [row] = await warehouse.select<{ whole: string }>(sql, { job, id });
    if (row?.whole) return { text: row.whole };
  }
  return { text: '' };
}

export const textRoute = route({ ...inJob, shelf, id: words }, ({ crawl }, { shelf, job, id }) =>
  readText(crawl.warehouse, shelf, job, id),
);
