import { count } from '../../schemas/settings/kinds.ts';
import { inJob, route, sharedRoute, words } from '../route.ts';
import { readContents } from './contents.ts';
import { randomIds, readSamples } from './samples.ts';

const RANDOM_SAMPLES = 6;
const EXCERPT_CHARACTERS = 2000;

export const corpusRoute = sharedRoute(inJob, ({ crawl }, { job }) => readContents(crawl, job, Date.now()));

export const randomRoute = route({ ...inJob, start: words }, ({ crawl }, query) =>
  randomIds(crawl.warehouse, { ...query, count: RANDOM_SAMPLES }),
);

/** `ids` are joined with commas. */
export const samplesRoute = route(
  { ids: words, characters: count().default(EXCERPT_CHARACTERS) },
  ({ crawl }, { ids, characters }) => readSamples(crawl.warehouse, ids.split(','), characters),
);
