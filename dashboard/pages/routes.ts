import { choice, count } from '../../schemas/settings/kinds.ts';
import type { Pages } from '../page/wire.ts';
import { inJob, route, words } from '../route.ts';
import { findPages } from './find.ts';
import { readText, rowsOf } from './rows.ts';
import type { Findings } from './search.ts';
import { STORES } from './stores.ts';

const PAGE_SIZE = 15;

const shelf = choice('all', 'kept', 'held', 'dropped', 'dead').default('kept');
const page = count()
  .refine((page) => page < 1000, 'expected a page under 1000')
  .default(0);

export const pagesRoute = route(
  { ...inJob, shelf, label: words, search: words, page },
  async (figures, query): Promise<Pages> => {
    const { warehouse } = figures.crawl;
    const { search, page, ...listing } = query;
    const [start, end] = [page * PAGE_SIZE, (page + 1) * PAGE_SIZE];
    const list = async (): Promise<Findings> => ({ found: await findPages(warehouse, listing, end + 1), searched: 1 });
    const { found, searched } = await (search.trim() === ''
      ? figures.shared(['pages', query], list)
      : figures.searches.advance(listing, search, end + 1));
    const shown = found.slice(start, end);
    const rows = await figures.shared(['rows', shown], () => rowsOf(warehouse, shown));
    return { rows, hasMore: found.length > end, searched };
  },
);

export const textRoute = route({ ...inJob, shelf, id: words }, async ({ crawl }, { shelf, job, id }) => ({
  text: await readText(crawl.warehouse, STORES[shelf], job, id),
}));
