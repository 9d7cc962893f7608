import { ruleOn } from '../../jobs/trial-rule.ts';
import { kept, runningTrial, takenBack } from '../../jobs/trials.ts';
import type { Finding } from '../../monitor/finding.ts';
import { trialSamples } from '../../monitor/trial-samples.ts';
import type { JobRecord, Trial } from '../../schemas/records/job.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { formatShare } from '../../support/format.ts';
import type { AlertContext } from './alert-context.ts';

/** A look reads days of rows, so the older a trial is, the less often it gets one. */
const WAIT_SHARE_OF_AGE = 0.1;
const MAX_WAIT_MS = 5 * 60_000;
const ALERT_MS = 3_600_000;

type Context = Pick<AlertContext, 'jobs' | 'warehouse' | 'records' | 'log'>;

/** Keeps or takes back the jobs' trials. One worker does so for the fleet. */
export class TrialWatch {
  readonly #context: Context;
  readonly #nextLooks = new Map<string, number>();

  constructor(context: Context) {
    this.#context = context;
  }

  /** Gives a finding for each trial that has lately been taken back for its harm. */
  async check(now: number): Promise<Finding[]> {
    const { jobs } = this.#context;
    for (const name of jobs.names) {
      const trial = runningTrial(jobs.recordOf(name));
      if (!trial || now < (this.#nextLooks.get(name) ?? 0)) continue;
      this.#nextLooks.set(name, now + Math.min(MAX_WAIT_MS, (now - trial.started_at) * WAIT_SHARE_OF_AGE));
      await this.#judge(name, trial, now);
    }
    return jobs.names.flatMap((name): Finding[] => {
      const last = jobs.recordOf(name).trials.at(-1);
      if (!last?.harm || now > (last.ended_at ?? 0) + ALERT_MS) return [];
      const message = `The change that job ${name} tried on ${formatShare(last.share)} of hosts is taken back: ${last.reason}.`;
      return [{ name: 'trial-taken-back', subject: name, message }];
    });
  }

  async #judge(name: string, trial: Trial, now: number): Promise<void> {
    const { jobs, warehouse, log } = this.#context;
    const result = ruleOn(trial, await trialSamples(warehouse, name, trial.started_at), now);
    if (result.ruling === 'wait') return;
    // Someone may have changed the job during the queries.
    await jobs.refresh();
    const record = jobs.recordOf(name);
    if (runningTrial(record)?.started_at !== trial.started_at) return;
    if (result.ruling === 'take-back') return this.#publish(takenBack(record, result.reason, now, result.harm), now);
    await this.#publish(kept(record, trial, now), now);
    log.info(`The change that job ${name} tried has done no harm, and now holds for all its hosts.`, { job: name });
  }

  async #publish(record: JobRecord, now: number): Promise<void> {
    const { records, jobs } = this.#context;
    await records.publish([write(topics.jobs, { ...record, updated_at: Math.max(now, record.updated_at + 1) })]);
    await jobs.refresh();
  }
}
