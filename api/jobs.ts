import { readBacklogs } from '../frontier/queues/backlogs.ts';
import { type Estimate, estimate } from '../frontier/scheduler/estimate.ts';
import { NOTHING_TO_APPLY } from '../jobs/changes.ts';
import { Job } from '../jobs/job.ts';
import { JobTable } from '../jobs/job-table.ts';
import { roundAfter, roundNamedFor } from '../jobs/rounds.ts';
import { type JobProgress, readProgress } from '../runtime/progress.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import { existingJob, publishJob } from './job-records.ts';
import { type Options, withSession } from './session.ts';
import { seedsStoredBy } from './stored-seeds.ts';

export interface JobStatus extends JobProgress {
  weight: number;
  schedule: string | null;
  timeZone: string;
  /** In ISO 8601. */
  nextRun: string | null;
  /** The latest run's row in the table `completion`, for a job with a deadline or a schedule. */
  completion: number | null;
  /** Estimated from the job's own limits. Crawl-delay is left out, as only the worker that has a host knows it. */
  estimate: Estimate | null;
}

/** Every job that has not been removed. */
export function listJobs(options: Options = {}): Promise<JobStatus[]> {
  return withSession(options, 'reader', async (session) => {
    const { records, backends, settings, log } = session;
    const table = new JobTable(records, { log });
    await table.refresh();
    const [{ jobs }, { counters }, backlogs, runs] = await Promise.all([
      readProgress(graph, { records, frontier: backends.frontier, jobs: table }, { workOnly: true }),
      backends.frontier.totals(),
      readBacklogs(backends.frontier, backends.bus.partitions),
      backends.warehouse.select<{ job: string; latest: number }>(
        'SELECT job, argMax(rate, round) AS latest FROM completion GROUP BY job',
      ),
    ]);
    return jobs.map((progress) => {
      const job = table.get(progress.job);
      const { weight, schedule = null, timeZone } = job.settings;
      return {
        ...progress,
        weight,
        schedule,
        timeZone,
        nextRun: job.roundEndsAt === Infinity ? null : new Date(job.roundEndsAt).toISOString(),
        completion: runs.find((run) => run.job === job.name)?.latest ?? null,
        estimate:
          estimate(
            job,
            backlogs.get(job.name)?.listed ?? [],
            settings.worker.control.domainFactor,
            counters[job.tally],
          ) ?? null,
      };
    });
  });
}

function changeJob(name: string, options: Options, change: (now: number) => Partial<JobRecord>): Promise<void> {
  return withSession(options, 'writer', async (session) => {
    const record = await existingJob(session, name);
    await publishJob(session, { ...record, ...change(Math.max(Date.now(), record.updated_at + 1)) });
  });
}

/** Pauses a job. Its URLs stay queued, and what has been fetched is still stored. */
export const pauseJob = (name: string, options: Options = {}): Promise<void> =>
  changeJob(name, options, () => ({ paused: true }));

export const resumeJob = (name: string, options: Options = {}): Promise<void> =>
  changeJob(name, options, () => ({ paused: false }));

/** Removes a job's queued URLs, revisits and schedule, and keeps its documents. Seeded again, it starts afresh. */
export const removeJob = (name: string, options: Options = {}): Promise<void> =>
  changeJob(name, options, (now) => ({
    removed: true,
    paused: false,
    settings: '{}',
    history: [],
    trials: [],
    roots: [],
    last_crawl: null,
    ...NOTHING_TO_APPLY,
    round: roundNamedFor(now),
  }));

/**
 * Starts a round now: the job's seeds, and all that they lead to, are fetched anew. It returns the number of seeds.
 * A worker must be running, or `crawl` be called, for anything to be fetched.
 */
export function runJob(name: string, options: Options = {}): Promise<number> {
  return withSession(options, 'writer', async (session) => {
    const record = await existingJob(session, name);
    if (record.paused) throw new UsageError(`job ${name} is paused: go on with weir jobs resume ${name}`);
    const pages = seedsStoredBy(session, record);
    let page = await pages.next();
    if (page.done) throw new UsageError(`job ${name} has no stored seeds to start from: give it some with weir seed`);
    await publishJob(session, { ...record, manual_round: roundAfter(new Job(record).round, Date.now()) });
    let count = 0;
    for (; !page.done; page = await pages.next()) {
      await session.records.publish(page.value.map((seed) => write(topics.seeds, seed)));
      count += page.value.length;
    }
    return count;
  });
}
