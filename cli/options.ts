import { type Command, Option } from 'commander';
import type { Options } from '../api/session.ts';
import type { FlagGroup } from '../schemas/settings/flags.ts';
import type { settingFields } from '../schemas/settings/settings.ts';
import { terminal } from './terminal.ts';

/** Flags have no defaults of their own, so that only what was typed overrides the settings file. */
export type Flags = Record<string, unknown>;

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** All settings that have a flag, those of one help group, or one by its name. */
type SettingChoice = 'all' | FlagGroup | keyof typeof settingFields;

/** The schemas are slow to load, so a command only names its settings, and `addSettingFlags` makes the flags later. */
export const settingsTakenBy = new WeakMap<Command, SettingChoice[]>();

export function withSettings(command: Command, ...choices: SettingChoice[]): Command {
  settingsTakenBy.set(command, [...(settingsTakenBy.get(command) ?? []), ...choices]);
  return command;
}

export const withCommonOptions = (command: Command): Command =>
  withSettings(command, 'General').option('--config <file>', 'settings file (default: weir.yaml if present)');

export const withCorpusOptions = (command: Command): Command => withSettings(command, 'Corpus');

export const withCrawlOptions = (command: Command): Command => withSettings(withCommonOptions(command), 'all');

export const rerunOption = (flag: string, description: string): Option =>
  new Option(flag, description).helpGroup('Running again:');

export const withSeedOptions = (command: Command): Command =>
  withCrawlOptions(command)
    .option('--expand', "[1-30] in a seed's path or query stands for each number of that range")
    .addOption(rerunOption('--refetch', 'Fetch the given seeds again, though the job has seen them.'))
    .addOption(rerunOption('--reset', "Put the job's settings that this command leaves out back to their defaults."));

/** Parts the flags of `withSeedOptions` from those that are settings. */
export const seedingFrom = ({ refetch, expand, reset, ...settings }: Flags) => ({
  seeding: { refetch: Boolean(refetch), expand: Boolean(expand), reset: Boolean(reset) },
  settings,
});

/** Checks the flags and the settings file, sets up the log by them, and gives the flags as the library's options. */
export async function optionsFrom(flags: Flags): Promise<Options> {
  const { resolveSettings } = await import('../schemas/settings/settings.ts');
  const { worker } = resolveSettings(flags);
  terminal.level = worker.logLevel;
  terminal.format = worker.logFormat;
  return { ...flags, log: terminal.log };
}
