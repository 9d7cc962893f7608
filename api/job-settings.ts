import { newJobRecord } from '../jobs/job-table.ts';
import {
  changesBetween,
  historyOf,
  type SettingChange,
  versionToRestore,
  withSettings,
} from '../jobs/settings-history.ts';
import { type SettingsInForce, settingsInForce } from '../jobs/settings-in-force.ts';
import { reportOn, runningTrial, type TrialReport, takenBack } from '../jobs/trials.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { foldKeys, isMapping } from '../schemas/settings/kinds.ts';
import { overlay } from '../schemas/settings/settings.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import { checkJob, existingJob, poolGuardOf, publishJob, sourceOf, storedJobs } from './job-records.ts';
import { onTrial, type TrialOptions, trialTermsOf } from './job-trial.ts';
import { unappliedWarning } from './rerun/tell-changes.ts';
import { type Options, type Session, withSession } from './session.ts';

export interface JobChange {
  job: string;
  isNew: boolean;
  /** Empty if the job had these settings already. */
  changes: SettingChange[];
  /** Set if the change began a trial, or ended one. */
  trial?: TrialReport;
}

export interface JobVersion {
  version: number;
  source: string;
  /** In ISO 8601. */
  changedAt: string;
  /** Against the version before. The oldest that is kept lists all its settings. */
  changes: SettingChange[];
  /** The changes that were tried beside this version, if any were. */
  trials?: TrialReport[];
}

export type ApplyOptions = Options &
  TrialOptions & {
    /** Only says what would change. */
    dryRun?: boolean;
  };

/** The settings that a job's pages are fetched and read under, and where each came from. It holds no secret. */
export const showJob = (name: string, options: Options = {}): Promise<SettingsInForce> =>
  withSession(options, 'reader', async (session) =>
    settingsInForce(await existingJob(session, name), await session.records.readTable(topics.liveSettings)),
  );

/** The latest versions of a job's settings, oldest first. */
export const jobHistory = (name: string, options: Options = {}): Promise<JobVersion[]> =>
  withSession(options, 'reader', async (session) => {
    const record = await existingJob(session, name);
    return historyOf(record).map(({ version, source, changed_at, settings }, index, all) => {
      const trials = record.trials.filter((trial) => trial.version === version).map((trial) => reportOn(record, trial));
      return {
        version,
        source,
        changedAt: new Date(changed_at).toISOString(),
        changes: changesBetween(all[index - 1]?.settings ?? '{}', settings),
        ...(trials.length > 0 && { trials }),
      };
    });
  });

/** The trial that has begun or ended between two records of a job. */
function trialBetween(before: JobRecord | undefined, after: JobRecord): Pick<JobChange, 'trial'> {
  const last = after.trials.at(-1);
  const differs = (before && runningTrial(before))?.started_at !== runningTrial(after)?.started_at;
  return last && differs ? { trial: reportOn(after, last) } : {};
}

function tellOfUnapplied(session: Session, job: JobRecord): void {
  for (const warning of unappliedWarning(session, job)) session.log.warn(warning);
}

const changeOf = (before: JobRecord | undefined, after: JobRecord): JobChange => ({
  job: after.name,
  isNew: !before || before.removed,
  changes: changesBetween(before && !before.lacks_settings ? before.settings : '{}', after.settings),
  ...trialBetween(before, after),
});

/** The jobs that the session's settings describe, each as it is stored and as it would become. */
async function describedJobs(session: Session, command: string, guard: object | false = false) {
  const { described, givenByJob } = session.settings;
  const source = sourceOf(command, session);
  const all = await storedJobs(session);
  return [...described].map((name) => {
    const stored = all.get(name);
    const { poolRequired } = JSON.parse(stored?.settings ?? '{}');
    const given = overlay({ poolRequired }, guard, givenByJob.get(name));
    const record = {
      ...withSettings(stored ?? newJobRecord(name, {}, 0), given, { source, now: Date.now() }),
      removed: false,
    };
    const change = changeOf(stored, record);
    return { stored, record, change, differs: change.isNew || change.changes.length > 0 || stored?.lacks_settings };
  });
}

/** Publishes every job that the settings file describes, with all of its settings. All are checked before any is changed. */
export async function applyJobs({
  dryRun,
  try: share,
  for: time,
  ...options
}: ApplyOptions = {}): Promise<JobChange[]> {
  const terms = trialTermsOf({ try: share, for: time });
  return withSession(options, 'writer', async (session) => {
    const { file } = session.settings;
    const jobs = await describedJobs(session, 'jobs apply', poolGuardOf(session));
    if (jobs.length === 0)
      throw new UsageError(
        file ? `${file} describes no job: list them under "jobs:"` : 'there is no weir.yaml here: name a settings file',
      );
    for (const { record } of jobs) await checkJob(record);
    for (const job of jobs) {
      if (!terms || !job.differs) continue;
      job.record = await onTrial(session, job.stored, job.record, terms);
      job.change = changeOf(job.stored, job.record);
    }
    for (const { record, differs } of jobs) if (differs && !dryRun) await publishJob(session, record);
    for (const { job, isNew, changes } of jobs.map(({ change }) => change)) {
      if (!isNew && changes.some(({ name, from }) => name === 'revisit' && from === undefined))
        session.log.info(
          `Job ${job} revisits only the pages that it fetches from now on. weir jobs run ${job} fetches all anew.`,
        );
    }
    for (const { record, differs } of jobs) if (differs && !dryRun) tellOfUnapplied(session, record);
    return jobs.map(({ change }) => change);
  });
}

/**
 * A worker publishes the jobs in its own file, so that colleagues and workers without the file see the same settings.
 * It leaves a job alone once another command has set it, or if the file has an earlier version or a trial's, as a stale copy would.
 */
export async function publishWorkersJobs(session: Session): Promise<void> {
  for (const { stored, record, change, differs } of await describedJobs(session, 'run')) {
    const isWorkers = !stored || stored.lacks_settings || stored.history.at(-1)?.source.startsWith('weir run');
    if (!differs || stored?.removed) continue;
    const earlier = [...(stored?.history ?? []), ...(stored?.trials ?? [])];
    const isStale = earlier.some(({ settings }) => changesBetween(settings, record.settings).length === 0);
    if (isWorkers && !isStale) await checkJob(record).then(() => publishJob(session, record));
    else {
      const names = change.changes.map(({ name }) => name).join(', ');
      session.log.info(
        `Job ${record.name} is published with other values of ${names}. weir jobs apply sets this file's.`,
      );
    }
  }
}

function changeSettings(name: string, options: Options, change: (record: JobRecord) => JobRecord): Promise<JobChange> {
  return withSession(options, 'writer', async (session) => {
    const before = await existingJob(session, name);
    const after = change(before);
    await checkJob(after);
    tellOfUnapplied(session, after);
    return changeOf(before, await publishJob(session, after));
  });
}

/** Takes back a job's trial or else its last change of settings, or brings back the version `to`. */
export const undoJob = (name: string, { to, ...options }: Options & { to?: number } = {}): Promise<JobChange> =>
  changeSettings(name, options, (record) => {
    if (to === undefined && runningTrial(record)) return takenBack(record, 'weir jobs undo ended it', Date.now());
    const { settings, version, restores } = versionToRestore(record, to);
    const how = { source: `weir jobs undo to version ${version}`, now: Date.now(), restores: restores ?? version };
    return withSettings(record, JSON.parse(settings), how);
  });

function remove(given: unknown, name: string): boolean {
  if (!isMapping(given)) return false;
  const key = Object.keys(given).find((each) => name === each || name.startsWith(`${each}.`));
  return key !== undefined && (key === name ? delete given[key] : remove(given[key], name.slice(key.length + 1)));
}

/**
 * Puts the named settings of a job back to their defaults, or all of them if none is named. `poolRequired` must be
 * named, so that a job that used proxies does not go direct by accident.
 */
export const resetJob = (name: string, settings: string[] = [], options: Options = {}): Promise<JobChange> =>
  changeSettings(name, options, (record) => {
    const earlier = JSON.parse(record.settings);
    const given = settings.length > 0 ? earlier : { poolRequired: earlier.poolRequired };
    for (const setting of settings) {
      if (!remove(given, setting) && !remove(given, Object.keys(foldKeys({ [setting]: true })).join()))
        throw new UsageError(`job ${name} does not set ${setting}. See what it sets with weir jobs show ${name}`);
    }
    return withSettings(record, given, { source: 'weir jobs reset', now: Date.now() });
  });
