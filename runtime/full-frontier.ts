import { memoryLimitOf } from '../control/budget.ts';
import type { StageContext } from './context.ts';
import { progressOf } from './progress.ts';

const SHORT_FROM = 0.5;
/** With fewer URLs to fetch, the crawl needs more whatever they cost. */
const ENOUGH_URLS = 100_000;

/** Each queued host takes some memory. So a worker that is short of it, and has plenty to fetch, wants no more seeds. */
export async function isFrontierFull({ frontier, jobs, settings }: StageContext): Promise<boolean> {
  if (process.memoryUsage.rss() < SHORT_FROM * memoryLimitOf(settings.control)) return false;
  const totals = await frontier.totals();
  const crawling = jobs.names
    .map((name) => progressOf(jobs.get(name), totals))
    .filter(({ state }) => state === 'crawling');
  return crawling.reduce((sum, { queued }) => sum + queued, 0) >= ENOUGH_URLS;
}
