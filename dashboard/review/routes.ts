import type { Warehouse } from '../../backends/warehouse.ts';
import { choice } from '../../schemas/settings/kinds.ts';
import { randomIds } from '../corpus/samples.ts';
import { IN_JOB } from '../figures/traffic.ts';
import type { Decided, Decisions } from '../page/review/wire.ts';
import { inJob, route, sharedRoute, words } from '../route.ts';

const [QUEUED, RECENT] = [20, 8];

const QUEUES = {
  held: "verdicts WHERE verdict = 'review'",
  sample: 'corpus WHERE id NOT IN (SELECT id FROM reviews)',
};

/** The ids of the next pages that wait for a decision. */
export const queueRoute = route(
  { ...inJob, queue: choice('held', 'sample').default('held'), start: words },
  ({ crawl }, { queue, ...query }) => randomIds(crawl.warehouse, { ...query, count: QUEUED, rows: QUEUES[queue] }),
);

async function readRecent(warehouse: Warehouse, job: string): Promise<Decided[]> {
  const recent = await warehouse.select<Omit<Decided, 'verdict'>>(
    `SELECT job, id, url, decision FROM reviews WHERE ${IN_JOB} ORDER BY decided_at DESC, id LIMIT ${RECENT}`,
    { job },
  );
  const verdicts = await warehouse.select<Pick<Decided, 'id' | 'verdict'>>(
    'SELECT id, verdict FROM verdicts WHERE id IN {ids:Array(String)}',
    { ids: recent.map(({ id }) => id) },
  );
  return recent.map((row) => ({ ...row, verdict: verdicts.find(({ id }) => id === row.id)?.verdict ?? '' }));
}

export const decisionsRoute = sharedRoute(inJob, async ({ crawl }, { job }): Promise<Decisions> => {
  const [[counts], recent] = await Promise.all([
    crawl.warehouse.select<Pick<Decisions, 'held' | 'accepted' | 'rejected'>>(
      `SELECT (SELECT count() FROM ${QUEUES.held} AND ${IN_JOB}) AS held, countIf(decision = 'accepted') AS accepted,
         countIf(decision = 'rejected') AS rejected FROM reviews WHERE ${IN_JOB}`,
      { job },
    ),
    readRecent(crawl.warehouse, job),
  ]);
  return { held: 0, accepted: 0, rejected: 0, ...counts, recent, isOn: crawl.reviewing !== undefined };
});
