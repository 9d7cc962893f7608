import type { Backlogs } from '../../frontier/queues/backlogs.ts';
import { estimate } from '../../frontier/scheduler/estimate.ts';
import type { Outlook } from '../page/wire.ts';
import { inJob, sharedRoute } from '../route.ts';
import type { Crawl } from './crawl.ts';
import { IN_JOB } from './traffic.ts';

async function readOutlook(crawl: Crawl, backlogs: Backlogs, job: string): Promise<Outlook> {
  const { warehouse, frontier, jobs, settings } = crawl;
  const [{ counters }, completion] = await Promise.all([
    frontier.totals(),
    warehouse.select<Outlook['completion'][number]>(
      `SELECT job, planned, stored FROM completion WHERE ${IN_JOB} ORDER BY round DESC LIMIT 1 BY job`,
      { job },
    ),
  ]);
  const [slowest] = [...backlogs]
    .filter(([name]) => !job || name === job)
    .flatMap(([name, { listed }]) => {
      const each = jobs.get(name);
      return (
        (each.record.paused
          ? undefined
          : estimate(each, listed, settings.control.domainFactor, counters[each.tally])) ?? []
      );
    })
    .sort((a, b) => b.seconds - a.seconds);
  return { slowest, completion };
}

export const outlookRoute = sharedRoute(inJob, async (figures, { job }) =>
  readOutlook(figures.crawl, await figures.backlogs(), job),
);
