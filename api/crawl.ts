import { statSync } from 'node:fs';
import { checkExportPath, exportCorpus } from '../corpus/export/export.ts';
import { needsPool } from '../egress/pool/job-plan.ts';
import { findBrowser } from '../fetch/browser/find-browser.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import { readFacts } from '../runtime/account/read-facts.ts';
import { watchAccount } from '../runtime/account/watch.ts';
import type { Account } from '../runtime/account.ts';
import { CrawlEnd } from '../runtime/crawl-end.ts';
import { type Progress, progressOf } from '../runtime/progress.ts';
import { withStopTimeout } from '../runtime/stopping.ts';
import type { WorkerOptions } from '../runtime/worker.ts';
import { topics } from '../schemas/topics.ts';
import { messageOf, UsageError } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import { startServedWorker } from './dashboard.ts';
import { retryFailedSeeds } from './failed-seeds.ts';
import { JobPublisher } from './job-publisher.ts';
import { publishSeeds, type Seeding, type SeedSource } from './seed.ts';
import { seedPacer } from './seed-pacer.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';
import { type Ending, type Summary, summarize } from './summary.ts';

export type CrawlOptions = Options &
  Seeding & {
    /** With none, the job resumes from where it stopped. */
    seeds?: SeedSource[];
    /** Stops the crawl cleanly: what was fetched is stored, and a later run resumes. */
    signal?: AbortSignal;
    onProgress?: (progress: Progress) => void;
    /** Gets the crawl's state, its time left and its failing hosts, every few seconds. */
    onAccount?: (account: Account) => void;
    /** Replaces the DNS resolver, or adds certificate authorities. */
    network?: WorkerOptions['network'];
  };

/** Resolves once the job is published. `fed` resolves when all its seeds are, which may take much longer. */
async function startFeeding(
  session: Session,
  jobs: JobPublisher,
  seeding: Seeding & { seeds: SeedSource[] },
  goesOn: () => boolean,
): Promise<{ fed: Promise<unknown> }> {
  const { records, settings } = session;
  if (seeding.seeds.length === 0) {
    if (seeding.refetch) throw new UsageError('--refetch needs the seeds that are to be fetched again');
    const stored = await records.readTable(topics.jobs);
    if (!stored.some(({ name, removed }) => name === settings.jobName && !removed))
      throw new UsageError(`job ${settings.jobName} has no crawl to resume: give it a seed`);
    return { fed: Promise.resolve(await jobs.publish(settings.jobName, [])) };
  }
  const hasRoom = seedPacer(session, goesOn);
  return new Promise((resolve, reject) => {
    const fed = publishSeeds(session, seeding, jobs, () => {
      resolve({ fed });
      return seeding.expand ? hasRoom() : goesOn();
    });
    fed.catch(reject);
  });
}

/** Refuses a job that needs a secret, proxies or a browser that this process lacks, since the worker would hold it for ever. */
async function checkCanFetch(session: Session): Promise<void> {
  const { jobName, worker } = session.settings;
  const { jobs } = sourcesOf(session);
  await jobs.refresh();
  jobs.get(jobName).checkSecrets();
  if (jobs.get(jobName).settings.render !== 'never') findBrowser(worker.browser, session.env);
  if (worker.proxies.length === 0 && needsPool(jobs.get(jobName).settings))
    throw new UsageError(
      `job ${jobName} goes only through proxies: give --proxies, or set poolRequired: false and no pool to go direct`,
    );
}

/** A crawl that fetched nothing has failed, and must not put an empty file in the place of an earlier result. */
async function writeOut(
  out: string,
  { job, fetched, documents }: Omit<Summary, 'seconds'>,
  { backends, log, env }: Session,
): Promise<boolean> {
  const isKept = fetched === 0 && documents === 0 && Boolean(statSync(out, { throwIfNoEntry: false })?.size);
  if (isKept) log.warn(`${out} is left as it was, since job ${job} has fetched nothing.`);
  else await exportCorpus(backends.warehouse, out, { job }, env);
  return !isKept;
}

function followAccount(session: Session, onAccount: (account: Account) => void): () => void {
  const sources = sourcesOf(session);
  return watchAccount(
    () => readFacts(graph, sources, '', Date.now()),
    onAccount,
    (error) => session.log.debug(`Cannot read the crawl's state: ${messageOf(error)}`),
  );
}

/** Runs every stage until the crawl is done. Run again, it resumes. */
export async function crawl(given: CrawlOptions): Promise<Summary> {
  const { seeds = [], refetch, expand, reset, signal, onProgress, onAccount, network, ...options } = given;
  const startedAt = performance.now();
  return withSession(options, 'worker', async (session) => {
    const { settings, backends } = session;
    const { out, timeLimit = Infinity } = settings.worker;
    // Checked now, or a bad `out` would fail only after the crawl, and a header's unset variable at the first request.
    if (out) checkExportPath(out, session.env);
    new Job(newJobRecord(settings.jobName, settings.givenByJob.get(settings.jobName) ?? {}, 0)).checkSecrets();

    let ending: Ending | undefined;
    const goesOn = () => {
      if (signal?.aborted) ending ??= 'interrupted';
      if (performance.now() - startedAt >= timeLimit) ending ??= 'time-limit';
      return ending === undefined;
    };
    const jobs = new JobPublisher(session, 'crawl', { reset });
    const { fed } = await startFeeding(session, jobs, { seeds, refetch, expand }, () =>
      expand ? goesOn() : !signal?.aborted,
    );
    await checkCanFetch(session);
    await retryFailedSeeds(session);
    const end = new CrawlEnd(graph, (job) => jobs.has(job));
    const worker = await startServedWorker(session, {
      stages: [],
      network,
      mayFetch: () => end.mayFetch,
      runsFor: settings.jobName,
    });
    const stopFollowing = onAccount && followAccount(session, onAccount);
    const feeding = fed.then(() => end.seedsEnded()).then(() => worker.failure);
    const reached = end.reached({ ...worker.context, records: session.records }, goesOn, onProgress);
    let fault: unknown;
    const crawled = Promise.race([reached, feeding, worker.failure])
      .catch((error) => {
        fault = error;
        throw error;
      })
      .finally(() => {
        ending ??= 'done';
        stopFollowing?.();
        return worker.stop({ drain: true, cause: ending, fault });
      });
    await withStopTimeout(crawled, signal, settings.worker.stopTimeout);

    const progress = progressOf(worker.context.jobs.get(settings.jobName), await backends.frontier.totals());
    const summary = await summarize(backends.warehouse, progress, ending ?? 'done');
    const written = out && (await writeOut(out, summary, session));
    return { ...summary, ...(written && { out }), seconds: (performance.now() - startedAt) / 1000 };
  });
}
