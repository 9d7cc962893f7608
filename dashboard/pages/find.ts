import type { Parameters, Warehouse } from '../../backends/warehouse.ts';
import { IN_JOB } from '../figures/traffic.ts';
import type { PageRow, PagesTab } from '../page/wire.ts';
import { among, STORES, type Store, selectLatest } from './stores.ts';

/** Ids travel in the request's URL, of which a proxy takes 8 KB. */
const IDS_A_QUERY = 150;

export interface Listing {
  /** The tab, under the name that it has in the routes' queries. */
  shelf: PagesTab | 'all';
  job: string;
  label: string;
}

/** SQL that narrows a listing, and ranks what is left. */
export interface Criteria {
  matches(store: Store): string;
  rank(store: Store): string;
  parameters: Parameters;
}

export type Found = Pick<PageRow, 'shelf' | 'job' | 'id' | 'at'> & { rank: number };

export const keyOf = ({ shelf, job, id }: Pick<Found, 'shelf' | 'job' | 'id'>): string => `${shelf} ${job} ${id}`;

const placeOf = ({ shelf, time }: Store) => `${shelf} AS shelf, toUnixTimestamp64Milli(${time}) AS at`;

async function withoutReplaced(warehouse: Warehouse, stores: Store[], found: Found[]): Promise<Found[]> {
  const sql = stores.map((store) => selectLatest(store, placeOf(store))).join(' UNION ALL ');
  const latestAt = new Map<string, number>();
  for (let from = 0; from < found.length; from += IDS_A_QUERY) {
    const rows = await warehouse.select<Found>(sql, among(found.slice(from, from + IDS_A_QUERY)));
    for (const row of rows) latestAt.set(keyOf(row), row.at);
  }
  return found.filter((each) => latestAt.get(keyOf(each)) === each.at && latestAt.delete(keyOf(each)));
}

/** The first `count` pages of a listing: the best ranked first, and then the newest. */
export async function findPages(
  warehouse: Warehouse,
  listing: Listing,
  count: number,
  criteria?: Criteria,
): Promise<Found[]> {
  const stores = STORES[listing.shelf];
  const selects = stores.map(
    (store) => `SELECT job, id, ${placeOf(store)}, ${criteria?.rank(store) ?? 0} AS rank FROM ${store.table}
      WHERE ${store.filter} AND ${IN_JOB} AND {shelf:String} IN ('all', shelf)
        AND ({label:String} = '' OR ${store.label} = {label:String}) AND ${criteria?.matches(store) ?? 1}`,
  );
  const sql = `SELECT * FROM (${selects.join(' UNION ALL ')}) ORDER BY rank DESC, at DESC, id LIMIT {limit:UInt32}`;
  for (let limit = 2 * count; ; limit *= 8) {
    const rows = await warehouse.select<Found>(sql, { ...listing, ...criteria?.parameters, limit });
    const found = await withoutReplaced(warehouse, stores, rows);
    if (found.length >= count || rows.length < limit) return found.slice(0, count);
  }
}
