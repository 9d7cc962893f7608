import { progressOf } from '../../runtime/progress.ts';
import { refusedAddressOf } from '../failed-seeds.ts';
import type { Session } from '../session.ts';
import { sourcesOf } from '../sources.ts';
import { hasFetchedAny, seedOtherThan } from '../stored-seeds.ts';
import { countFetchedSince, countOutOfScope, type Ending, type Summary, summarize } from '../summary.ts';
import { nextSteps, warningsOn } from './advice.ts';
import type { CrawlStart } from './crawl-start.ts';
import { writeOut } from './out-file.ts';
import type { Rerun } from './rerun.ts';
import { stepsLeftOutWarning } from './tell-changes.ts';

export interface EndedRun {
  /** Undefined if the first seeds were all for other jobs. */
  start?: CrawlStart;
  startedAt: number;
  ending: Ending;
  rerun: Rerun;
  /** The command's seeds for the job. Empty if it had none, or too many to compare with the job's own. */
  seedUrls: string[];
  /** The job was started over from the command's seeds. */
  isReplaced: boolean;
}

/** Counts what a run has done, writes its file, and says where the result is not what was asked for. */
export async function concludeCrawl(session: Session, run: EndedRun): Promise<Omit<Summary, 'seconds'>> {
  const { start, rerun, seedUrls, isReplaced } = run;
  const { warehouse, frontier, jobs } = sourcesOf(session);
  await jobs.refresh();
  const job = jobs.get(session.settings.jobName);
  const resumed = start?.isResumed ?? false;
  const totals = await frontier.totals();
  const progress = progressOf(job, totals);
  const [summary, kept, outOfScope, otherSeed, refusedAddress] = await Promise.all([
    summarize(warehouse, progress, run.ending),
    resumed ? countFetchedSince(warehouse, job.name, run.startedAt) : undefined,
    rerun.outOfScope ?? countOutOfScope(warehouse, job.name),
    resumed && seedUrls.length > 0 ? seedOtherThan(session, job.record, seedUrls) : undefined,
    progress.failed > 0 ? refusedAddressOf(session, job.name) : undefined,
  ]);
  const fetched = progress.fetched - (start?.progress.fetched ?? 0);
  const thisRun = { fetched, kept: kept ?? summary.documents, ...rerun.counts };
  const hasOtherSeeds = otherSeed !== undefined;
  const hasOnlyOthers = hasOtherSeeds && fetched === 0 && !(await hasFetchedAny(session, job.name, seedUrls));

  const seeds = { hasOtherSeeds, hasOnlyOthers, isReplaced };
  const { out, warning } = await writeOut(session, { ...summary, ...seeds, resumed, last: start?.last ?? null });
  const pages = totals.counters[job.tally] ?? 0;
  const live = jobs.steering.settings.filter((setting) => !setting.host && ['', job.name].includes(setting.job));
  const facts = { ...summary, job, pages, thisRun, out, otherSeed, hasOnlyOthers, refusedAddress, live };
  const withoutSteps = fetched > 0 ? stepsLeftOutWarning(session, job.record) : [];
  return {
    ...summary,
    ...(out && { out }),
    resumed,
    thisRun,
    outOfScope,
    warnings: [...warningsOn(session, facts), ...rerun.warnings(out), ...withoutSteps, ...(warning ? [warning] : [])],
    next: nextSteps(session, facts),
  };
}
