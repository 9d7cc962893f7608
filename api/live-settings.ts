import { decidesReach, isFilter, withUnapplied } from '../jobs/changes.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import { readHostPattern } from '../monitor/target.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { type LiveSetting, liveKey } from '../schemas/records/steering.ts';
import { foldKeys } from '../schemas/settings/kinds.ts';
import { applyLive, checkLive, copyOf, withLive } from '../schemas/settings/live.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { tombstone, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import { publishJob } from './job-records.ts';
import { unappliedWarning } from './rerun/tell-changes.ts';
import type { Selection } from './selection.ts';
import { type Options, type Session, withSession } from './session.ts';

/** With no `job` a change holds for every job, and with no `host` for every host. */
export type LiveOptions = Options & Selection;

/** The settings that have been changed while the crawl ran. */
export const liveSettings = (options: Options = {}): Promise<LiveSetting[]> =>
  withSession(options, 'reader', async ({ records }) => sorted(await records.readTable(topics.liveSettings)));

/**
 * Changes settings on every worker, and for every later run. Null undoes a change. All are checked before any is made.
 * Returns all the live settings.
 */
export async function setLive(
  changes: Record<string, unknown>,
  { host, ...options }: LiveOptions = {},
): Promise<LiveSetting[]> {
  const scope = { job: options.job ?? '', host: host === undefined ? '' : readHostPattern(host) };
  const wanted = Object.entries(changes).map(([name, value]) => ({
    ...scope,
    name: Object.keys(foldKeys({ [name]: true })).join(),
    value: JSON.stringify(value ?? null),
    set_at: Date.now(),
  }));
  const isUnset = ({ value }: LiveSetting) => value === 'null';
  for (const setting of wanted) if (!isUnset(setting)) checkLive(setting);

  return withSession(options, 'reader', async (session) => {
    const { records, settings } = session;
    const [stored, jobs] = await Promise.all([records.readTable(topics.liveSettings), records.readTable(topics.jobs)]);
    const live = new Map(stored.map((setting) => [liveKey(setting), setting]));
    for (const setting of wanted) {
      if (!isUnset(setting)) live.set(liveKey(setting), setting);
      else if (!live.delete(liveKey(setting)))
        throw new UsageError(`${setting.name} is not set for that job and host. See what is with weir set`);
    }
    if (scope.job && !wanted.every(isUnset) && ![DEFAULT_JOB, ...jobs.map(({ name }) => name)].includes(scope.job))
      throw new UsageError(`there is no job ${scope.job}`);

    // Settings that are each valid may still clash, and a worker would then stop the job. So each job is built here
    // first.
    const all = [...live.values()];
    for (const job of [newJobRecord(DEFAULT_JOB, {}, 0), ...jobs])
      new Job({ ...job, settings: withLive(job.name, job.settings, all) });
    applyLive(copyOf(settings.worker), settings.worker, all);

    await records.publish(
      wanted.map((setting) =>
        isUnset(setting) ? tombstone(topics.liveSettings, liveKey(setting)) : write(topics.liveSettings, setting),
      ),
    );
    const names = wanted.map(({ name }) => name);
    for (const job of jobs)
      if (!job.removed && ['', job.name].includes(scope.job)) await markUnapplied(session, job, names);
    return sorted(all);
  });
}

/** A live filter or scope holds for the pages to come. The job's next crawl sees to those that it has. */
async function markUnapplied(session: Session, job: JobRecord, names: string[]): Promise<void> {
  if (!names.some((name) => isFilter(name) || decidesReach(name))) return;
  const marked = await publishJob(session, withUnapplied(job, names));
  for (const warning of unappliedWarning(session, marked)) session.log.warn(warning);
}

const sorted = (settings: LiveSetting[]) => settings.sort((a, b) => liveKey(a).localeCompare(liveKey(b)));
