/**
 * A trial puts new settings on a share of a job's hosts. The job's own settings stay as they were until the trial has
 * passed, so taking it back changes nothing else, and any other change of settings ends it.
 */
import { hash } from 'node:crypto';
import type { JobRecord, Trial } from '../schemas/records/job.ts';
import { UsageError } from '../support/errors.ts';
import { formatShare } from '../support/format.ts';
import { isFilter, withUnapplied } from './changes.ts';
import { changesBetween, historyOf, type SettingChange, withSettings } from './settings-history.ts';

/** They travel in the job's record, which must stay small. */
const MAX_TRIALS = 5;
const SALTS = 100;

/** These bear on one request or one page. The others, such as a scope or a page limit, hold for the job as a whole. */
export const TRIABLE = [
  ...['maxRate', 'maxConnections', 'timeout', 'retries', 'userAgent', 'headers', 'hosts', 'limits', 'render'],
  ...['purpose', 'filter', 'languages', 'block', 'mask', 'quality', 'scores', 'skip', 'benchmarks', 'items', 'follow'],
];

export const isInShare = ({ share, salt }: Pick<Trial, 'share' | 'salt'>, host: string): boolean =>
  hash('md5', `${salt} ${host}`, 'buffer').readUInt32BE() < share * 2 ** 32;

export function runningTrial({ trials, history }: JobRecord): Trial | undefined {
  const last = trials.at(-1);
  return last?.ended_at === null && last.version === history.at(-1)?.version ? last : undefined;
}

/** Among few hosts, chance could give the share none of them, or all. */
function saltFor(share: number, hosts: string[], first: number): number {
  const most = share < 1 ? hosts.length - 1 : hosts.length;
  const wanted = Math.max(1, Math.min(most, Math.round(share * hosts.length)));
  const salts = Array.from({ length: SALTS }, (_, index) => {
    const salt = first + index;
    return { salt, miss: Math.abs(hosts.filter((host) => isInShare({ share, salt }, host)).length - wanted) };
  });
  return salts.reduce((best, each) => (each.miss < best.miss ? each : best)).salt;
}

export interface TrialPlan {
  /** JSON, as in a job's record. */
  settings: string;
  share: number;
  durationMs: number;
  /** Some of the hosts that the job is known to have. */
  hosts: string[];
}

/** The record with a new trial, which takes the place of one that is running. */
export function withTrial(
  record: JobRecord,
  { settings, share, durationMs, hosts }: TrialPlan,
  now: number,
): JobRecord {
  const fixed = changesBetween(record.settings, settings)
    .map(({ name }) => name)
    .filter((name) => !TRIABLE.includes(name.split('.')[0] ?? ''));
  if (fixed.length > 0)
    throw new UsageError(
      `job ${record.name}: ${fixed.join(', ')} cannot differ from host to host, so it cannot be tried`,
    );
  const history = historyOf(record);
  const { trials, ...ended } = takenBack(record, 'another trial took its place', now);
  const trial: Trial = {
    version: history.at(-1)?.version ?? 0,
    settings,
    share,
    // From the clock, so that the same hosts do not bear every trial.
    salt: saltFor(share, hosts, now % 2 ** 30),
    started_at: now,
    due_at: now + durationMs,
    ended_at: null,
    harm: '',
    reason: '',
  };
  return { ...ended, history, trials: [...trials, trial].slice(-MAX_TRIALS) };
}

/** Ends the running trial, if there is one. `harm` names the measure by which Weir did so. */
export function takenBack(record: JobRecord, reason: string, now: number, harm = ''): JobRecord {
  const trial = runningTrial(record);
  if (!trial) return record;
  // The pages that it has judged are to be judged again.
  const filters = changesBetween(record.settings, trial.settings)
    .map(({ name }) => name)
    .filter(isFilter);
  return withUnapplied(
    { ...record, trials: record.trials.with(-1, { ...trial, ended_at: now, harm, reason }) },
    filters,
  );
}

/** Makes a trial's settings the job's own. */
export const kept = (record: JobRecord, { settings, share }: Trial, now: number): JobRecord =>
  withSettings(record, JSON.parse(settings), { source: `a trial on ${formatShare(share)} of hosts`, now });

export interface TrialReport {
  /** From 0 to 1. */
  share: number;
  /** Against the version that it was tried beside. */
  changes: SettingChange[];
  state: 'running' | 'kept' | 'taken-back';
  /** Why it was taken back. */
  reason?: string;
  /** These are in ISO 8601. A trial is kept no earlier than `dueAt`. */
  startedAt: string;
  dueAt: string;
  endedAt?: string;
}

export function reportOn(record: JobRecord, trial: Trial): TrialReport {
  const iso = (time: number) => new Date(time).toISOString();
  const [base, next] = [0, 1].map((step) => record.history.find(({ version }) => version === trial.version + step));
  const report = {
    share: trial.share,
    changes: changesBetween(base?.settings ?? '{}', trial.settings),
    startedAt: iso(trial.started_at),
    dueAt: iso(trial.due_at),
  };
  if (trial.ended_at !== null)
    return { ...report, state: 'taken-back', reason: trial.reason, endedAt: iso(trial.ended_at) };
  if (!next) return { ...report, state: 'running' };
  const endedAt = iso(next.changed_at);
  if (changesBetween(trial.settings, next.settings).length === 0) return { ...report, state: 'kept', endedAt };
  return { ...report, state: 'taken-back', reason: `${next.source} changed the job's settings`, endedAt };
}
