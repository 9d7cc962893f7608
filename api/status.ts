import { backlogByHost, readBacklogs } from '../frontier/queues/backlogs.ts';
import { JobTable } from '../jobs/job-table.ts';
import { readFacts } from '../runtime/account/read-facts.ts';
import { type Account, accountOf } from '../runtime/account.ts';
import { liveWorkers } from '../runtime/heartbeat.ts';
import { hasJobEnded } from '../runtime/job-end.ts';
import { isDone, type Progress, readProgress } from '../runtime/progress.ts';
import type { PastRun } from '../runtime/runs.ts';
import type { Heartbeat } from '../schemas/records/heartbeat.ts';
import { until } from '../support/wait.ts';
import { graph } from '../topologies/graph.ts';
import { existingJob } from './job-records.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

const POLL_MS = 250;
const MAX_HOSTS = 1000;

export interface HostStatus {
  host: string;
  queued: number;
  requests: number;
  errors: number;
  medianLatencyMs: number;
}

export interface Status extends Progress {
  /** Nothing is left to fetch or to store. */
  done: boolean;
  /** Its state in words, its time left and its failing hosts. With `job`, they are that job's. */
  account: Account;
  /** The latest runs and how each ended, newest first. */
  runs: PastRun[];
  documents: number;
  workers: Heartbeat[];
  /** The hosts with the longest queues, and then the most requests. */
  hosts?: HostStatus[];
}

export type StatusOptions = Options & {
  /** Adds `hosts`. */
  byHost?: boolean;
  /** Returns only when the crawl is done. With `job`, it returns when that job has nothing left to fetch for now. */
  wait?: boolean;
};

const isHeld = ({ state }: Progress['jobs'][number]): boolean => state === 'held';

async function hostsOf({ backends: { bus, frontier, warehouse } }: Session): Promise<HostStatus[]> {
  const fetched = await warehouse.select<HostStatus>(
    `SELECT host, 0 AS queued, count() AS requests, countIf(outcome IN ('error', 'refused')) AS errors,
       round(median(latency_ms)) AS medianLatencyMs FROM fetches GROUP BY host`,
  );
  const hosts = new Map(fetched.map((row) => [row.host, row]));
  for (const [host, queued] of backlogByHost(await readBacklogs(frontier, bus.partitions), ''))
    hosts.set(host, { host, requests: 0, errors: 0, medianLatencyMs: 0, ...hosts.get(host), queued });
  return [...hosts.values()].sort((a, b) => b.queued - a.queued || b.requests - a.requests).slice(0, MAX_HOSTS);
}

/** The crawl's progress, lag and workers. */
export function status({ byHost, wait, ...options }: StatusOptions = {}): Promise<Status> {
  return withSession(options, 'reader', async (session) => {
    const { records, backends, settings, log } = session;
    const edges = [...graph.workEdges, ...graph.resultEdges];
    const jobs = new JobTable(records, { log });
    const read = async () => {
      await jobs.refresh();
      return readProgress(graph, { records, frontier: backends.frontier, jobs });
    };

    let progress = await read();
    let done = false;
    if (wait && (await liveWorkers(records, Date.now())).length === 0 && !isDone(edges, [progress, progress]))
      log.info('Waiting, but no worker is running. Start one with weir run.');
    const ownProgress = async () => (await read()).jobs.find(({ job }) => job === settings.jobName);
    await until(async () => {
      if (wait && options.job !== undefined) {
        done = await hasJobEnded(graph, records, ownProgress);
        progress = await read();
        done &&= !progress.jobs.some((job) => job.job === settings.jobName && isHeld(job));
        return done;
      }
      const earlier = progress;
      progress = await read();
      done = isDone(edges, [earlier, progress]) && !progress.jobs.some(isHeld);
      return done || !wait;
    }, POLL_MS);
    // An emptied frontier has no URLs left either.
    await backends.lossCheck?.verify();
    // A job that only a seed record names exists once that has been read, so the name is checked last.
    if (wait && options.job !== undefined) await existingJob(session, settings.jobName);

    const [corpus] = await backends.warehouse.select<{ documents: number }>('SELECT count() AS documents FROM corpus');
    const facts = await readFacts(
      graph,
      sourcesOf(session),
      options.job === undefined ? '' : settings.jobName,
      Date.now(),
    );
    return {
      done,
      documents: corpus?.documents ?? 0,
      ...progress,
      workers: facts.workers,
      account: accountOf(facts),
      runs: facts.runs,
      ...(byHost && { hosts: await hostsOf(session) }),
    };
  });
}
