import { clockIn, isTimeZone } from '../../monitor/explain/clock.ts';
import { tell } from '../../monitor/explain/tell.ts';
import { storiesOf } from '../../monitor/explain.ts';
import { inJob, route, words } from '../route.ts';

/** The browser's own, so that a sentence and the list beside it give the same time. */
export const zone = words.transform((name) => (isTimeZone(name) ? name : 'UTC'));

export const explainRoute = route({ ...inJob, target: words, zone }, async ({ crawl }, { target, job, zone }) => {
  await crawl.jobs.refresh();
  const stories = await storiesOf(crawl, target, job || undefined, Date.now());
  return stories.map((story) => tell(story, clockIn(zone)));
});
