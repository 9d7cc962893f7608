import { Subject } from 'rxjs';
import type { RecordBus } from '../backends/record-bus.ts';
import type { Change, TableSource } from '../operators/table.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { withLive } from '../schemas/settings/live.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { topics } from '../schemas/topics.ts';
import { messageOf } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { NOTHING_TO_APPLY } from './changes.ts';
import type { ForgetList } from './forget-list.ts';
import { Job, type JobBook } from './job.ts';
import { Steering } from './steering.ts';

export const newJobRecord = (name: string, given: object, now: number): JobRecord => ({
  name,
  settings: JSON.stringify(given),
  roots: [],
  paused: false,
  removed: false,
  round: '',
  updated_at: now,
  history: [],
  lacks_settings: false,
  manual_round: '',
  trials: [],
  fresh_round: '',
  last_crawl: null,
  ...NOTHING_TO_APPLY,
});

export interface JobTableOptions {
  /** The settings in this worker's own file and options, by job. They serve for jobs that nobody has published. */
  givenByJob?: Map<string, object>;
  /** Whether this worker fetches, and so needs the secrets that jobs refer to. */
  fetches?: boolean;
  log: Log;
}

/** A worker's copy of the `jobs` table, under the live settings. */
export class JobTable implements JobBook {
  /** The name of each job that changes. */
  readonly change$ = new Subject<string>();
  readonly steering: Steering;
  readonly forgetList: ForgetList;
  readonly #records: RecordBus;
  readonly #options: JobTableOptions;
  readonly #published = new Map<string, JobRecord>();
  /** Why a job's latest row cannot be read. */
  readonly #faults = new Map<string, string>();
  readonly #parsed = new Map<string, Job>();

  constructor(records: RecordBus, options: JobTableOptions) {
    this.#records = records;
    this.#options = options;
    this.steering = new Steering(records, options.log);
    this.forgetList = this.steering.forgetList;
    this.steering.change$.subscribe(() => {
      const names = [...this.#parsed.keys()];
      this.#parsed.clear();
      for (const name of names) this.change$.next(name);
    });
  }

  get names(): string[] {
    return [...this.#published.keys()];
  }

  get(name: string): Job {
    const known = this.#parsed.get(name);
    if (known && (known.roundEndsAt === Infinity || Date.now() < known.roundEndsAt)) return known;
    const job = this.#parse(this.recordOf(name));
    this.#parsed.set(name, job);
    return job;
  }

  /** A job that nobody has given settings takes its own from this worker's file, or else the default job's. */
  recordOf(name: string): JobRecord {
    const stored = this.#published.get(name);
    if (stored && !stored.lacks_settings) return stored;
    const given = this.#options.givenByJob;
    const standard = given?.has(name) ? undefined : this.#published.get(DEFAULT_JOB);
    const own = JSON.stringify(given?.get(name) ?? given?.get(DEFAULT_JOB) ?? {});
    const settings = standard && !standard.lacks_settings ? standard.settings : own;
    return { ...(stored ?? newJobRecord(name, {}, standard?.updated_at ?? 0)), settings, lacks_settings: true };
  }

  /** Resolves once caught up. */
  async follow(tables: TableSource): Promise<void> {
    const [jobs] = await Promise.all([tables.follow(topics.jobs), this.steering.follow(tables)]);
    jobs.change$.subscribe((change) => this.#take(change));
  }

  /** Reads the table now, since a record can reach this worker before its job does. */
  async refresh(): Promise<void> {
    await this.steering.refresh();
    for (const { key, value, error } of await this.#records.readRows(topics.jobs))
      this.#take({ key, value, fault: error === undefined ? undefined : messageOf(error) });
  }

  /** Refreshes only for a job that this worker has not met yet. */
  async meet(links: { job: string }[]): Promise<void> {
    if (links.some(({ job }) => !this.#published.has(job) && !this.#parsed.has(job))) await this.refresh();
  }

  #take({ key: name, value: record, fault }: Change<JobRecord>): void {
    const isKnown = record && record.updated_at <= (this.#published.get(name)?.updated_at ?? -1);
    if (this.#faults.get(name) === fault && (fault !== undefined || isKnown)) return;
    if (fault !== undefined) this.#faults.set(name, fault);
    else {
      this.#faults.delete(name);
      if (record) this.#published.set(name, record);
      else this.#published.delete(name);
    }
    // Unpublished jobs take after the default one.
    if (name === DEFAULT_JOB) this.#parsed.clear();
    else this.#parsed.delete(name);
    this.change$.next(name);
  }

  /** A job that this worker cannot serve is paused here, so that its URLs are kept and the other jobs go on. */
  #parse(record: JobRecord): Job {
    const { name } = record;
    const hold = (cause: string) =>
      this.#options.log.error(`Job ${name} is held on this worker: ${cause}`, { job: name });
    let job: Job;
    try {
      const takesDefault = record.lacks_settings && !this.#options.givenByJob?.has(name);
      const fault = this.#faults.get(name) ?? (takesDefault ? this.#faults.get(DEFAULT_JOB) : undefined);
      if (fault !== undefined) throw new Error(fault);
      const live = (settings: string) => withLive(name, settings, this.steering.settings);
      // Only the last can be running, and the record goes to a parser thread with each batch.
      const trials = record.trials.slice(-1).map((trial) => ({ ...trial, settings: live(trial.settings) }));
      job = new Job({ ...record, settings: live(record.settings), trials });
    } catch (error) {
      hold(messageOf(error));
      return Job.withoutSettings(record, messageOf(error));
    }
    try {
      if (this.#options.fetches) for (const each of [job, job.tried]) each?.checkSecrets();
      return job;
    } catch (error) {
      // Only requests need the secrets, so the job keeps its settings for the other stages.
      hold(messageOf(error));
      return new Job({ ...job.record, paused: true });
    }
  }
}
