import { isDeepStrictEqual } from 'node:util';
import type { RecordBus } from '../backends/record-bus.ts';
import { catchUp } from './catch-up.ts';
import type { Graph } from './graph.ts';
import type { JobProgress } from './progress.ts';

const POLL_MS = 100;

/**
 * Whether one job has nothing left to fetch for now, and its results are stored. Other jobs may keep the topics busy
 * for ever, so it waits only for the records that are on them already: twice, since a page's links go round again.
 */
export async function hasJobEnded(
  graph: Graph,
  records: RecordBus,
  read: () => Promise<JobProgress | undefined>,
): Promise<boolean> {
  const countsOf = (job?: JobProgress) => [job?.state, job?.fetched, job?.failed, job?.queued, job?.retrying];
  const before = await read();
  if (before?.state === 'crawling') return false;
  for (const _ of [1, 2]) {
    for (const edge of [...graph.workEdges, ...graph.resultEdges]) await catchUp(records.bus, edge, POLL_MS);
    const after = await read();
    // A job that revisits goes on counting pages, so only its state must hold.
    const [now, then] = [after, before].map((job) => (job?.state === 'watching' ? job.state : countsOf(job)));
    if (!isDeepStrictEqual(now, then)) return false;
  }
  return true;
}
