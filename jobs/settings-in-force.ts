import type { JobRecord } from '../schemas/records/job.ts';
import type { LiveSetting } from '../schemas/records/steering.ts';
import { catalogueOf } from '../schemas/settings/catalogue.ts';
import { checkSettings } from '../schemas/settings/check.ts';
import { jobSettings } from '../schemas/settings/job.ts';
import { isMapping } from '../schemas/settings/kinds.ts';
import { withLive } from '../schemas/settings/live.ts';
import { overlay } from '../schemas/settings/settings.ts';
import { leavesOf, versionsBySetting, withoutSecrets } from './settings-history.ts';
import { reportOn, type TrialReport } from './trials.ts';

export interface SettingsInForce {
  /** Every setting, as it would stand in a settings file. Null stands for one that is not set and has no default. */
  settings: Record<string, unknown>;
  /** By full name, where each value came from that is not the default. */
  sources: Record<string, string>;
  /** The trial of a change to these settings, if there is one or the last was taken back. */
  trial?: TrialReport;
}

/** The value as a file would have it: `5` for the flag's "5", but "30s" for what is parsed into milliseconds. */
function plain(written: unknown, parsed: unknown): unknown {
  if (isMapping(written)) {
    const parsedOf = (key: string) => (isMapping(parsed) ? parsed[key] : undefined);
    return Object.fromEntries(Object.entries(written).map(([key, value]) => [key, plain(value, parsedOf(key))]));
  }
  const isTextList = Array.isArray(parsed) && parsed.every((each) => typeof each === 'string');
  const isExact = typeof parsed === 'boolean' || isTextList || (written !== null && parsed === Number(written));
  return isExact ? parsed : withoutSecrets(written);
}

const defaults = () =>
  overlay(
    ...catalogueOf(jobSettings).map(({ name, fallback = null }) =>
      name.split('.').reduceRight((inner, key) => ({ [key]: inner }), fallback),
    ),
  );

export function settingsInForce(record: JobRecord, live: LiveSetting[]): SettingsInForce {
  const given = JSON.parse(withLive(record.name, record.settings, live));
  const parsed = checkSettings(jobSettings, given, `job ${record.name}`);
  const versions = versionsBySetting(record);
  const liveNames = new Set(leavesOf(JSON.parse(withLive(record.name, '{}', live))).map(([name]) => name));
  function sourceOf(name: string): string {
    const since = versions.get(name);
    if (liveNames.has(name)) return 'weir set';
    return since ? `${since.source}, version ${since.version}` : 'the default job';
  }
  const trial = record.trials.findLast(({ version }) => version === record.history.at(-1)?.version);
  return {
    ...(trial && { trial: reportOn(record, trial) }),
    settings: plain(overlay(defaults(), given), parsed) as SettingsInForce['settings'],
    sources: Object.fromEntries(leavesOf(given).map(([name]) => [name, sourceOf(name)])),
  };
}
