import { describeEstimate } from '../frontier/scheduler/estimate.ts';
import { NEW_SITE, withUnapplied } from '../jobs/changes.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import { withRoots } from '../jobs/roots.ts';
import { roundNamedFor } from '../jobs/rounds.ts';
import { withSettings } from '../jobs/settings-history.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { overlay } from '../schemas/settings/settings.ts';
import { UsageError } from '../support/errors.ts';
import {
  checkJob,
  poolGuardOf,
  publishJob,
  sourceOf,
  storedJob,
  storedJobs,
  storedOrInheritingJob,
} from './job-records.ts';
import { SeedTally } from './seed-tally.ts';
import type { Session } from './session.ts';

/** A job as a command found it, and as it has published it. */
export interface Publication {
  /** Undefined if the job is new. */
  before?: JobRecord;
  after: JobRecord;
  /** The command's first seeds for it. */
  seedUrls: string[];
}

export interface PublisherOptions {
  /** The job's settings that the command leaves out go back to their defaults. */
  reset?: boolean;
  /** A new job is refused unless it comes with seeds. */
  needsSeeds?: boolean;
  /** Called once for each job, after it is published and before its seeds are. Gives its record, which it may change. */
  onFirst?: (publication: Publication) => Promise<JobRecord>;
}

/** Publishes each job before its seeds, so that no worker meets a seed whose job it does not know. */
export class JobPublisher {
  readonly #session: Session;
  readonly #command: string;
  readonly #options: PublisherOptions;
  readonly #published = new Map<string, Job>();
  readonly #tallies = new Map<string, SeedTally>();
  /** The jobs that had seeds before this command. */
  readonly #resumed = new Set<string>();

  constructor(session: Session, command: string, options: PublisherOptions = {}) {
    this.#session = session;
    this.#command = command;
    this.#options = options;
  }

  async publish(name: string, seedUrls: string[]): Promise<void> {
    const tally = this.#tallies.get(name) ?? new SeedTally();
    this.#tallies.set(name, tally);
    tally.add(seedUrls);

    const known = this.#published.get(name);
    if (!known) return this.#publishFirst(name, seedUrls);
    if (withRoots(known, seedUrls).roots.length === known.record.roots.length) return;
    // A stream of seeds may run for days, and others may have changed the job since it was last published here.
    await this.#publishWithRoots((await storedJob(this.#session, name)) ?? known.record, seedUrls);
  }

  /** The seeds that the command has given a job. Empty if they are more than a few. */
  fewSeedsOf(name: string): string[] {
    return this.#tallies.get(name)?.few ?? [];
  }

  has(name: string): boolean {
    return this.#published.has(name);
  }

  /**
   * Warns if the host limits mean that the seeds alone will take long. Workers do the same for the links that they
   * find.
   */
  warnOfLongJobs(): void {
    const { settings, log } = this.#session;
    for (const [name, job] of this.#published) {
      const slowest = this.#tallies.get(name)?.estimate(job, settings.worker.control.domainFactor);
      if (slowest && slowest.seconds * 1000 >= job.settings.warnAfter)
        log.warn(describeEstimate(name, slowest), { job: name, ...slowest });
    }
  }

  async #publishFirst(name: string, seedUrls: string[]): Promise<void> {
    const stored = await storedOrInheritingJob(this.#session, name);
    const before = stored?.removed ? undefined : stored;
    if (!before && seedUrls.length === 0 && this.#options.needsSeeds) throw await this.#nothingToResume(name);
    const record = this.#withGivenSettings(name, stored, seedUrls.length > 0);
    // A model or file that cannot be used is named now, before anything is fetched.
    await checkJob(record);
    if (before?.roots.length) this.#resumed.add(name);
    const after = await this.#publishWithRoots(record, seedUrls);
    const { onFirst } = this.#options;
    if (onFirst) this.#published.set(name, new Job(await onFirst({ before, after, seedUrls })));
  }

  async #nothingToResume(name: string): Promise<UsageError> {
    const others = [...(await storedJobs(this.#session)).values()].flatMap((job) => (job.removed ? [] : job.name));
    const choice = others.length > 0 ? `, or choose one of ${others.join(', ')} with --job` : '';
    return new UsageError(`job ${name} has no crawl to resume: give it a seed${choice}`);
  }

  async #publishWithRoots(record: JobRecord, seedUrls: string[]): Promise<JobRecord> {
    const rooted = withRoots(new Job(record), seedUrls);
    const hasNewSite = this.#resumed.has(record.name) && rooted.roots.length > record.roots.length;
    const published = await publishJob(this.#session, hasNewSite ? withUnapplied(rooted, [NEW_SITE]) : rooted);
    this.#published.set(record.name, new Job(published));
    return published;
  }

  #withGivenSettings(name: string, stored: JobRecord | undefined, hasSeeds: boolean): JobRecord {
    const { settings } = this.#session;
    const own = settings.givenByJob.get(name);
    const how = { source: sourceOf(this.#command, this.#session), now: Date.now() };
    const guard = poolGuardOf(this.#session);
    if (!stored || stored.removed) {
      const fresh = { ...(stored ?? newJobRecord(name, {}, 0)), manual_round: '' };
      return {
        ...withSettings(fresh, overlay(guard, own ?? settings.givenByJob.get(settings.jobName)), how),
        removed: false,
      };
    }
    const resets = this.#options.reset && name === settings.jobName;
    if (!own || (Object.keys(own).length === 0 && !resets && !settings.described.has(name) && !(guard && hasSeeds)))
      return stored;

    const earlier = JSON.parse(stored.settings);
    // Settings that a command leaves out stay, unless it comes with seeds and a file that describes the job.
    // `poolRequired` always stays unless it is given, so that a job that used proxies does not go direct by accident.
    const replaces = resets || (hasSeeds && settings.described.has(name));
    const given = overlay(replaces ? { poolRequired: earlier.poolRequired } : earlier, guard, own);
    // A page's revisits are scheduled when it is fetched. A job that turns them on must thus fetch its pages again.
    const startsOver = hasSeeds && own.revisit !== undefined && earlier.revisit === undefined;
    const manual_round = startsOver ? roundNamedFor(Date.now()) : stored.manual_round;
    return { ...withSettings(stored, given, how), manual_round };
  }
}
