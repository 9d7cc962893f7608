import { isDeepStrictEqual } from 'node:util';
import type { JobRecord, SettingsVersion } from '../schemas/records/job.ts';
import { isMapping } from '../schemas/settings/kinds.ts';
import { UsageError } from '../support/errors.ts';
import { withUnapplied } from './changes.ts';

/** They travel in the job's record, which must stay small. */
const MAX_VERSIONS = 20;
const MAX_HISTORY_BYTES = 256 * 1024;

export interface SettingChange {
  /** With its sections, as in `limits.bodySize`. */
  name: string;
  /** Undefined stands for the default. */
  from?: unknown;
  to?: unknown;
}

/** Each value that is no section, by its full name. */
export function leavesOf(given: unknown, path: string[] = []): [name: string, value: unknown][] {
  if (isMapping(given)) return Object.entries(given).flatMap(([key, value]) => leavesOf(value, [...path, key]));
  return given === undefined ? [] : [[path.join('.'), given]];
}

/** Leaves out a variable's default, since it may be a secret. */
export function withoutSecrets(value: unknown): unknown {
  if (typeof value === 'string') return value.replace(/(\$\{\w+):-[^}]*\}/g, '$1:-***}');
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isMapping(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withoutSecrets(item)]));
}

/** A flag gives text where a file gives a number, and both mean the same. */
const isSame = (a: unknown, b: unknown): boolean =>
  typeof a === 'object' || typeof b === 'object' ? isDeepStrictEqual(a, b) : String(a) === String(b);

export function changesBetween(before: string, after: string): SettingChange[] {
  const [from, to] = [new Map(leavesOf(JSON.parse(before))), new Map(leavesOf(JSON.parse(after)))];
  return [...new Set([...from.keys(), ...to.keys()])]
    .filter((name) => !isSame(from.get(name), to.get(name)))
    .map((name) => ({ name, from: withoutSecrets(from.get(name)), to: withoutSecrets(to.get(name)) }));
}

/** A job that format 1 stored has no history, so its settings stand as the first version. */
export function historyOf({ history, settings, lacks_settings, removed, updated_at }: JobRecord): SettingsVersion[] {
  if (history.length > 0 || lacks_settings || removed || updated_at === 0) return history;
  return [{ version: 1, settings, source: 'an earlier Weir', restores: null, changed_at: updated_at }];
}

/** The record under new settings. They are a new version only if they differ from the last. */
export function withSettings(
  record: JobRecord,
  given: object,
  { source, now, restores = null }: { source: string; now: number; restores?: number | null },
): JobRecord {
  const settings = JSON.stringify(given);
  const history = [...historyOf(record)];
  const last = history.at(-1);
  if (!last || changesBetween(last.settings, settings).length > 0 || restores !== null)
    history.push({ version: (last?.version ?? 0) + 1, settings, source, restores, changed_at: now });
  const isTooLong = () => history.length > MAX_VERSIONS || JSON.stringify(history).length > MAX_HISTORY_BYTES;
  while (history.length > 2 && isTooLong()) history.shift();
  // The stored scope roots are hosts, domains or prefixes, so they are of no use once `scope` changes.
  const scopeOf = (json: string) => JSON.parse(json).scope ?? 'host';
  const roots = scopeOf(record.settings) === scopeOf(settings) ? record.roots : [];
  const isNew = record.removed || (record.updated_at === 0 && !record.lacks_settings);
  const changed = isNew ? [] : changesBetween(record.settings, settings).map(({ name }) => name);
  return withUnapplied({ ...record, settings, history, roots, lacks_settings: false }, changed);
}

/** The version that an undo brings back: the one before the last change, so that undoing again goes further back. */
export function versionToRestore(record: JobRecord, wanted?: number): SettingsVersion {
  const history = historyOf(record);
  const last = history.at(-1);
  const number = wanted ?? (last?.restores ?? last?.version ?? 0) - 1;
  const found = history.find(({ version }) => version === number);
  if (found) return found;
  const what = wanted === undefined ? 'no earlier settings' : `no version ${wanted}`;
  throw new UsageError(`job ${record.name} has ${what}. See what it has with weir jobs history ${record.name}`);
}

/** For each setting that the job gives, the version since which it has had its value. */
export function versionsBySetting(record: JobRecord): Map<string, SettingsVersion> {
  const since = new Map<string, SettingsVersion>();
  let before = '{}';
  for (const version of historyOf(record)) {
    for (const { name, to } of changesBetween(before, version.settings)) {
      if (to === undefined) since.delete(name);
      else since.set(name, version);
    }
    before = version.settings;
  }
  return since;
}
