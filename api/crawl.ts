import { checkExportPath } from '../corpus/export/export.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import { UsageError } from '../support/errors.ts';
import { CrawlRun, type RunHooks } from './crawl-run.ts';
import { retryMended } from './failed-seeds.ts';
import { JobPublisher, type Publication } from './job-publisher.ts';
import { concludeCrawl } from './rerun/crawl-outcome.ts';
import { type CrawlStart, startCrawl } from './rerun/crawl-start.ts';
import { withNotedSettings } from './rerun/last-crawl.ts';
import { Rerun } from './rerun/rerun.ts';
import { publishSeeds, type Seeding, type SeedSource } from './seed.ts';
import { seedPacer } from './seed-pacer.ts';
import { type Options, type Session, withSession } from './session.ts';
import type { Summary } from './summary.ts';

export type CrawlOptions = Options &
  Seeding &
  RunHooks & {
    /** With none, those of the settings file. If that has none, the job resumes from where it stopped. */
    seeds?: SeedSource[];
    /** Starts the job over, without its queues, seen set, counts and documents. Its settings and other jobs stay. */
    fresh?: boolean;
  };

/** Resolves once the job is published. `fed` resolves when all its seeds are, which may take much longer. */
async function startFeeding(
  session: Session,
  jobs: JobPublisher,
  seeding: Seeding & { seeds: SeedSource[] },
  goesOn: () => boolean,
): Promise<{ fed: Promise<unknown> }> {
  if (seeding.seeds.length === 0) {
    if (seeding.refetch) throw new UsageError('--refetch needs the seeds that are to be fetched again');
    return { fed: Promise.resolve(await jobs.publish(session.settings.jobName, [])) };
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

/** Runs every stage until the crawl is done. Run again, it resumes, and applies the settings that have changed. */
export async function crawl(given: CrawlOptions): Promise<Summary> {
  const { seeds = [], refetch, expand, reset, fresh, signal, onProgress, onAccount, network, ...options } = given;
  const [startedAt, clockAtStart] = [Date.now(), performance.now()];
  return withSession(options, 'worker', async (session) => {
    const { settings } = session;
    const { jobName, worker } = settings;
    // Checked now, or a bad `out` would fail only after the crawl, and a header's unset variable at the first request.
    if (worker.out) checkExportPath(worker.out, session.env);
    new Job(newJobRecord(jobName, settings.givenByJob.get(jobName) ?? {}, 0)).checkSecrets();

    const run = new CrawlRun({ signal, onProgress, onAccount, network }, clockAtStart + (worker.timeLimit ?? Infinity));
    const rerun = new Rerun(session, { signal });
    let start: CrawlStart | undefined;
    async function onFirst(publication: Publication) {
      if (publication.after.name !== jobName || rerun.hasWorker) return rerun.begin(publication);
      start = await startCrawl(session, publication, rerun, { fresh, reset, seeds: seeding.seeds });
      return start.record;
    }
    const jobs = new JobPublisher(session, 'crawl', { reset, needsSeeds: true, onFirst });
    const seeding = { seeds: seeds.length > 0 ? seeds : settings.seeds, refetch, expand };
    const { fed } = await startFeeding(session, jobs, seeding, () => (expand ? run.goesOn() : !signal?.aborted));
    if (fresh && !start) throw new UsageError(`--fresh is for job ${jobName}, but the seeds name other jobs`);

    const fetching = withNotedSettings(session, start?.record.last_crawl);
    if (start) await retryMended(fetching, start.progress);
    rerun.hasWorker = true;
    do await run.untilEnd(fetching, jobs, fed);
    while (run.ending === 'done' && (await rerun.queuesMore()));

    const seedUrls = jobs.fewSeedsOf(jobName);
    const isReplaced = Boolean(fresh) && seeding.seeds.length > 0;
    const ended = { start, startedAt, ending: run.ending, rerun, seedUrls, isReplaced };
    return { ...(await concludeCrawl(session, ended)), seconds: (performance.now() - clockAtStart) / 1000 };
  });
}
