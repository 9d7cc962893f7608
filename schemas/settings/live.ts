import { UsageError } from '../../support/errors.ts';
import type { LiveSetting } from '../records/steering.ts';
import { checkSettings } from './check.ts';
import { hostOverrides, jobFields, jobSettings } from './job.ts';
import { isMapping } from './kinds.ts';
import { allSettings, overlay } from './settings.ts';
import { type WorkerSettings, workerSettings } from './worker.ts';

/** These shape what is already stored, hold secrets, or load code. */
const FIXED_FOR_JOBS = ['scope', 'userAgent', 'purpose', 'headers', 'hosts', 'items', 'schedule', 'timeZone'];
/** A worker reads the rest of its settings only as it starts. */
const LIVE_FOR_WORKERS = ['concurrency', 'maxPageLag', 'control', 'alerts'];
const FIXED_FOR_WORKERS = ['control.window', 'control.windowGrace', 'alerts.webhook'];
const FOR_HOSTS = ['maxRate', 'maxConnections', 'timeout', 'paused'];

const sectionOf = (name: string): string => name.split('.')[0] ?? '';

const isForJobs = ({ name, host }: LiveSetting): boolean => host !== '' || Object.hasOwn(jobFields, sectionOf(name));

/** The setting as it would stand in a settings file. */
const nested = ({ name, value }: LiveSetting): unknown =>
  name.split('.').reduceRight((inner, key) => ({ [key]: inner }), JSON.parse(value));

/** Throws unless the setting exists, takes that value, and can change while a crawl runs. */
export function checkLive(setting: LiveSetting): void {
  const { name, job, host, value } = setting;
  const given: unknown = JSON.parse(value);
  if (given === null || isMapping(given)) throw new UsageError(`${name} needs one value, or a list`);
  if (host) {
    if (!FOR_HOSTS.includes(name))
      throw new UsageError(`a host has no setting "${name}": expected ${FOR_HOSTS.join(', ')}`);
    checkSettings(hostOverrides, nested(setting), host);
    return;
  }
  if (name === 'paused') throw new UsageError('paused needs --host. To pause a job, use weir jobs pause');
  checkSettings(allSettings, nested(setting), 'live settings');
  const isLive = isForJobs(setting)
    ? !FIXED_FOR_JOBS.includes(sectionOf(name))
    : LIVE_FOR_WORKERS.includes(sectionOf(name)) && !FIXED_FOR_WORKERS.includes(name);
  if (!isLive)
    throw new UsageError(`${name} cannot change while a crawl runs. Put it in the settings file, and restart`);
  if (job && !isForJobs(setting)) throw new UsageError(`${name} belongs to workers, so it cannot be set for one job`);
  if (isForJobs(setting)) checkSettings(jobSettings, nested(setting), 'live settings');
}

/** A job's settings as JSON, under the live ones. One for this job outranks one for all jobs. */
export function withLive(job: string, settings: string, live: LiveSetting[]): string {
  const layers = ['', job]
    .flatMap((scope) => live.filter((setting) => setting.job === scope && isForJobs(setting)))
    .map((setting) => (setting.host ? { hosts: { [setting.host]: nested(setting) } } : nested(setting)));
  return layers.length === 0 ? settings : JSON.stringify(overlay(JSON.parse(settings), ...layers));
}

/** Steps may be functions, which cannot be cloned and are never live. */
export const copyOf = (settings: WorkerSettings): WorkerSettings => structuredClone({ ...settings, steps: [] });

/** Changes `current` in place, since the stages hold on to it and to its sections. `own` is what it started as. */
export function applyLive(current: WorkerSettings, own: WorkerSettings, live: LiveSetting[]): void {
  const given = overlay(...live.filter((setting) => !isForJobs(setting)).map(nested));
  assign(current, own, checkSettings(workerSettings, given, 'live settings'), given, LIVE_FOR_WORKERS);
}

type Tree = Record<string, unknown>;

function assign(
  current: Tree,
  own: Tree,
  parsed: Tree,
  given: Tree,
  keys = Object.keys({ ...current, ...given }),
): void {
  for (const key of keys) {
    const section = current[key];
    if (isMapping(section)) assign(section, own[key] as Tree, parsed[key] as Tree, (given[key] ?? {}) as Tree);
    else current[key] = key in given ? parsed[key] : own[key];
  }
}
