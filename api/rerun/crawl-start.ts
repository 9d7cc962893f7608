import { needsPool } from '../../egress/pool/job-plan.ts';
import { findBrowser } from '../../fetch/browser/find-browser.ts';
import { decidesReach, unfinishedFresh } from '../../jobs/changes.ts';
import { Job } from '../../jobs/job.ts';
import { type JobProgress, progressOf } from '../../runtime/progress.ts';
import type { JobRecord, LastCrawl } from '../../schemas/records/job.ts';
import { UsageError } from '../../support/errors.ts';
import { counted } from '../../support/format.ts';
import type { Publication } from '../job-publisher.ts';
import { publishJob } from '../job-records.ts';
import type { SeedSource } from '../seed.ts';
import type { Session } from '../session.ts';
import { sourcesOf } from '../sources.ts';
import { commandFor } from './commands.ts';
import { isOfThisFolder, typedPath, withNoteOfCommand } from './last-crawl.ts';
import { noteForSeeds, warnOfOtherJobs } from './noted-access.ts';
import type { Rerun } from './rerun.ts';
import { tellOfChanges, tellOfKeptSettings } from './tell-changes.ts';

/** The chosen job of a `weir crawl`, just before the run. */
export interface CrawlStart {
  record: JobRecord;
  progress: JobProgress;
  isResumed: boolean;
  /** What its last crawl noted, unless `reset` has dropped that. */
  last: LastCrawl | null;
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

/** Refuses to resume a queue that would fail for want of `allowNet`, where that cannot be taken up again. */
function checkAllowNet(session: Session, last: LastCrawl | null, job: string): void {
  if (!last?.allow_net.length) return;
  if (session.settings.worker.allowNet.length > 0 || isOfThisFolder(session, last)) return;
  const flag = `--allow-net ${last.allow_net.join(',')}`;
  throw new UsageError(
    `job ${job} was last crawled with ${flag}, and its queue may fail without it. To resume: ${commandFor(session, `crawl ${flag}`, job)}`,
  );
}

function tellOfStart(session: Session, { before, after }: Publication, start: JobProgress, fresh?: boolean): void {
  const { settings, backends, log } = session;
  if (!before) return;
  const job = `job ${after.name} in ${backends.embedded ? settings.worker.data : `the namespace ${backends.namespace}`}`;
  const standing = `${counted(start.fetched, 'URL')} fetched and ${counted(start.queued + start.retrying, 'URL')} queued`;
  log.info(fresh ? `Starting ${job} over. It had ${standing}.` : `Resuming ${job}, with ${standing}.`);
  tellOfChanges(session, before, after);
}

/** Checks that the chosen job can run, says how it stands, and applies its changes or starts it over. */
export async function startCrawl(
  session: Session,
  publication: Publication,
  rerun: Rerun,
  { fresh, reset, seeds }: { fresh?: boolean; reset?: boolean; seeds: SeedSource[] },
): Promise<CrawlStart> {
  const { before, after, seedUrls } = publication;
  const { worker } = session.settings;
  if (!fresh && unfinishedFresh(after) !== undefined)
    throw new UsageError(
      `job ${after.name} was interrupted while it was starting over. To finish, repeat that command, or for the job's stored seeds: ${commandFor(session, 'crawl --fresh', after.name)}`,
    );
  const totals = await session.backends.frontier.totals();
  const found = progressOf(new Job(after), totals);
  const last = reset ? null : await noteForSeeds(session, after, after.last_crawl, seeds);
  await checkCanFetch(session);
  const mayFetch = found.state !== 'done' || fresh || after.unapplied.some(decidesReach);
  if (seedUrls.length === 0 && mayFetch) checkAllowNet(session, last, after.name);

  const isReplaced = fresh && seedUrls.length > 0;
  const kept = last && isReplaced ? { ...last, out: '', out_state: '' } : last;
  const withNote = withNoteOfCommand(session, after, { last: kept, hasPages: found.fetched > 0 });
  const { last_crawl } = withNote;
  tellOfStart(session, publication, found, fresh);
  tellOfKeptSettings(session, after, {
    allowNet: (worker.allowNet.length === 0 && last_crawl?.allow_net.join(',')) || undefined,
    out: !worker.out && last_crawl?.out ? typedPath(last_crawl.out) : undefined,
    warc: !worker.warc && last_crawl?.warc ? typedPath(last_crawl.warc) : undefined,
  });
  await warnOfOtherJobs(session, withNote, totals);

  const noted = last_crawl || after.last_crawl ? await publishJob(session, withNote) : after;
  const record = fresh
    ? await (await import('./start-over.ts')).startOver(session, noted, seedUrls)
    : await rerun.begin({ ...publication, after: noted });
  return { record, progress: progressOf(new Job(record), totals), isResumed: Boolean(before) && !fresh, last };
}
