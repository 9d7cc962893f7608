/**
 * The rule for running again: a job's corpus is what a new crawl with its present settings would give, or Weir says
 * why not and names the command that gets it.
 */
import { changedSettings } from '../../jobs/changes.ts';
import { Job } from '../../jobs/job.ts';
import { changesBetween } from '../../jobs/settings-history.ts';
import type { JobRecord } from '../../schemas/records/job.ts';
import { storeFetched } from '../finish-curation.ts';
import type { Publication } from '../job-publisher.ts';
import { storedJobs } from '../job-records.ts';
import type { Session } from '../session.ts';
import { seedOtherThan } from '../stored-seeds.ts';
import { type Applied, type Applying, applyChanges, needsWalk } from './apply-changes.ts';
import { stepsLeftOut } from './last-crawl.ts';
import { gapWarnings, laterChangesWarning, unappliedWarning } from './tell-changes.ts';

/** What one command does about the earlier runs of the jobs that it publishes. */
export class Rerun {
  /** The documents that it has taken out of the chosen job's corpus, put back and rewritten, with no fetching. */
  readonly counts = { withdrawn: 0, restored: 0, changed: 0 };
  /** Set once it has walked the chosen job's stored links. */
  outOfScope: Applied['outOfScope'];
  /** Stored pages cannot be judged beside a worker, so a job that is published meanwhile waits for `queuesMore`. */
  hasWorker = false;
  readonly #session: Session;
  readonly #options: Pick<Applying, 'onlyQueues' | 'signal'>;
  readonly #applying = new Map<string, Applying>();
  readonly #records = new Map<string, JobRecord>();
  readonly #warnings: string[] = [];

  constructor(session: Session, options: Pick<Applying, 'onlyQueues' | 'signal'>) {
    this.#session = session;
    this.#options = options;
  }

  /** Applies what has changed in a job's settings, before any of the command's seeds is published. Gives its record. */
  async begin({ before, after, seedUrls }: Publication): Promise<JobRecord> {
    if (!before) return after;
    const { name } = after;
    if (before.roots.length > 0) this.#warnings.push(...laterChangesWarning(this.#session, before, after));
    const isDue = changedSettings(after).length > 0 && !this.hasWorker;
    const mayWithdraw = isDue && !this.#options.onlyQueues && (await this.#mayWithdraw(before, after, seedUrls));
    const how = { ...this.#options, mayWithdraw, queued: new Set<string>() };
    this.#applying.set(name, how);
    this.#records.set(name, after);
    if (!isDue) return after;
    const applied = await this.#apply(name, how);
    this.#warnings.push(...gapWarnings(this.#session, name, applied));
    return applied.record;
  }

  /**
   * The pages of a run may link to stored ones, whose own links were passed over or set aside. So the stored links are
   * walked once more when it ends. True if that has queued URLs.
   */
  async queuesMore(): Promise<boolean> {
    if (this.#applying.size === 0) return false;
    const stored = await storedJobs(this.#session);
    let queued = 0;
    for (const [name, how] of this.#applying) {
      const record = stored.get(name);
      if (!record || !needsWalk(record)) continue;
      how.mayWithdraw ||= changedSettings(record).length === 0;
      queued += (await this.#apply(name, how)).queued;
    }
    return queued > 0;
  }

  /** What the command could not do, each with the command that does it. `out` is the chosen job's file. */
  warnings(out?: string): string[] {
    const session = this.#session;
    const unapplied = [...this.#records.values()].flatMap((record) =>
      unappliedWarning(session, record, record.name === session.settings.jobName ? out : undefined),
    );
    return [...this.#warnings, ...unapplied];
  }

  /** Documents leave the corpus unasked only if that is plainly meant, and can be taken back. */
  async #mayWithdraw(before: JobRecord, after: JobRecord, seedUrls: string[]): Promise<boolean> {
    if (new Job(after).settings.keepDropped === 0 || stepsLeftOut(this.#session, after).length > 0) return false;
    // A change that an earlier command left unapplied was left for one of these reasons.
    const changedNow = changesBetween(before.settings, after.settings).map(({ name }) => name);
    if (changedSettings(after).some((name) => !changedNow.includes(name))) return false;
    if (seedUrls.length === 0) return true;
    // With only some of the job's seeds, it may mean its settings for those alone, as `--max-depth 0` and one more page do.
    await storeFetched(this.#session);
    return (await seedOtherThan(this.#session, after, seedUrls)) === undefined;
  }

  async #apply(name: string, how: Applying): Promise<Applied> {
    const applied = await applyChanges(this.#session, name, how);
    this.#records.set(name, applied.record);
    if (name !== this.#session.settings.jobName) return applied;
    for (const kind of ['withdrawn', 'restored', 'changed'] as const) this.counts[kind] += applied.tally[kind];
    this.outOfScope = applied.outOfScope;
    return applied;
  }
}
