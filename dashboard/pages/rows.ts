import type { Warehouse } from '../../backends/warehouse.ts';
import { originalIdOf, reasonOf } from '../../monitor/explain/reason.ts';
import type { PageRow } from '../page/wire.ts';
import { type Found, keyOf } from './find.ts';
import { AMONG, among, STORES, type Store, selectLatest } from './stores.ts';

const SHOWN_CHARACTERS = 300;

/** `heading`, `rule`, `measured` and `why` are the title, verdict, value and detail, which would hide those columns. */
interface Stored extends Omit<PageRow, 'at' | 'title' | 'reason'> {
  heading: string;
  rule: string;
  measured: number | null;
  why: string;
}

const cut = (sql: string) => `leftUTF8(${sql}, ${SHOWN_CHARACTERS})`;
const rulingOf = ({ rule, measured, why }: Stored) => ({ verdict: rule, value: measured, detail: why });

const columnsOf = ({ shelf, label, summary, title, verdict, value, detail }: Store) =>
  `${shelf} AS shelf, url, toString(${label}) AS label, ${cut(summary)} AS summary, ${cut(title)} AS heading,
   toString(${verdict}) AS rule, ${value} AS measured, ${cut(detail)} AS why`;

/** The URLs of the documents that these pages' verdicts name, by id. */
async function originalsOf(warehouse: Warehouse, pages: Stored[]): Promise<Map<string | undefined, string>> {
  const named = pages.flatMap((page) => {
    const id = originalIdOf(rulingOf(page));
    return id ? { job: page.job, id } : [];
  });
  const sql = `SELECT id, url FROM verdicts_rows WHERE ${AMONG}`;
  const rows = named.length > 0 ? await warehouse.select<{ id: string; url: string }>(sql, among(named)) : [];
  return new Map(rows.map(({ id, url }) => [id, url]));
}

/** What a list shows of each page. One that has gone since it was found is left out. */
export async function rowsOf(warehouse: Warehouse, found: Found[]): Promise<PageRow[]> {
  if (found.length === 0) return [];
  const stores = new Set(found.flatMap(({ shelf }) => STORES[shelf]));
  const sql = [...stores].map((store) => selectLatest(store, columnsOf(store))).join(' UNION ALL ');
  const stored = await warehouse.select<Stored>(sql, among(found));
  const originals = await originalsOf(warehouse, stored);

  function reasonFor(page: Stored): string {
    if (page.shelf === 'kept') return '';
    const ruling = rulingOf(page);
    return page.shelf === 'dead' ? page.summary : reasonOf(ruling, originals.get(originalIdOf(ruling)));
  }
  return found.flatMap((each) => {
    const page = stored.find((other) => keyOf(other) === keyOf(each));
    if (!page) return [];
    const { shelf, job, id, url, summary, label, heading } = page;
    return { shelf, job, id, url, summary, label, at: each.at, title: heading, reason: reasonFor(page) };
  });
}

/** The whole text, from the first of `stores` that has any. */
export async function readText(warehouse: Warehouse, stores: Store[], job: string, id: string): Promise<string> {
  for (const store of stores) {
    const sql = selectLatest(store, `${store.text} AS whole`);
    const [row] = await warehouse.select<{ whole: string }>(sql, among([{ job, id }]));
    if (row?.whole) return row.whole;
  }
  return '';
}
