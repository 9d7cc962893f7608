import { type OperatorFunction, pipe } from 'rxjs';
import type { JobTable } from '../jobs/job-table.ts';
import { milestoneOf } from '../jobs/milestones.ts';
import { ABANDONED, type Batch, mapBatch, type Output, toWrites } from '../operators/map-batch.ts';
import { isAskedAgain, isRefetch } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import type { CrawlFrontier } from './crawl-frontier.ts';
import { isGivenSeed } from './seed-origins.ts';

const ORIGINS_PER_RECORD = 500;

/** Records where newly queued links were found. A retry or a repeat visit leaves the first origin standing. */
function originsOf(admitted: Link[]): Write[] {
  const origins = admitted
    .filter((link) => !isAskedAgain(link) || isRefetch(link))
    .map(({ job, url, kind, parent, anchor, seed, depth, hops, priority, found_at, metadata }) => {
      return {
        job,
        url,
        kind,
        parent: parent ?? '',
        anchor,
        seed,
        depth,
        hops,
        priority,
        found_at,
        metadata: parent ? {} : metadata,
      };
    });
  return Array.from({ length: Math.ceil(origins.length / ORIGINS_PER_RECORD) }, (_, index) =>
    write(topics.origins, { origins: origins.slice(index * ORIGINS_PER_RECORD, (index + 1) * ORIGINS_PER_RECORD) }),
  );
}

/** links → the frontier → origins, answers to seeds, and milestones for jobs with a deadline. */
export const admitLinks = (
  frontier: Pick<CrawlFrontier, 'admit'>,
  jobs: Pick<JobTable, 'meet' | 'get'>,
): OperatorFunction<Batch<Link>, Output> =>
  pipe(
    // Batches do not wait for each other, since one partition's lease may take seconds to come.
    mapBatch(async (links: Link[], partition) => {
      await jobs.meet(links);
      const admission = await frontier.admit(links, partition);
      if (!admission) return ABANDONED;
      const { queued, answers } = admission;
      const planned = links.flatMap((link) => milestoneOf(link, 'planned', jobs.get(link.job), Date.now()));
      // A seed that the job has met as a link is not queued again, but counts as a seed from now on.
      return [...originsOf([...new Set([...queued, ...links.filter(isGivenSeed)])]), ...planned, ...answers];
    }, Infinity),
    toWrites((record: Write) => record),
  );
