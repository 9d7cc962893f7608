import { memoryLimitOf, SHORT_MEMORY_SHARE } from '../control/budget.ts';
import type { StageContext } from './context.ts';
import { progressOf } from './progress.ts';

/** With fewer URLs to fetch, the crawl needs more whatever they cost. */
const ENOUGH_URLS = 100_000;

/** Each queued host takes some memory. So a worker that is short of it, and has plenty to fetch, wants no more seeds. */
export async function isFrontierFull({ frontier, jobs, settings }: StageContext): Promise<boolean> {
  if (process.memoryUsage.rss() < SHORT_MEMORY_SHARE * memoryLimitOf(settings.control)) return false;
  const totals = await frontier.totals();
  const crawling = jobs.names
    .map((name) => progressOf(jobs.get(name), totals))
    .filter(({ state }) => state === 'crawling');
  return crawling.reduce((sum, { queued }) => sum + queued, 0) >= ENOUGH_URLS;
}
