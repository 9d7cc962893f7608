import type { Command } from 'commander';
import type { JobChange } from '../../api/job-settings.ts';
import type { SettingChange } from '../../jobs/settings-history.ts';
import type { TrialReport } from '../../jobs/trials.ts';
import { UsageError } from '../../support/errors.ts';
import { formatShare } from '../../support/format.ts';
import { printable } from '../../support/plain-text.ts';
import { formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const library = () => import('../../api/job-settings.ts');

const shown = (value: unknown): string =>
  value === undefined ? '(default)' : typeof value === 'string' ? value : JSON.stringify(value);

const linesOf = (changes: SettingChange[]): string[] =>
  changes.map(({ name, from, to }) => `  ${printable(`${name}: ${shown(from)} -> ${shown(to)}`)}`);

function trialLines({ share, changes, state, reason, startedAt, dueAt, endedAt }: TrialReport): string[] {
  const news = {
    running: `is running. If it does no harm, it holds for all hosts from ${dueAt}`,
    kept: `was kept at ${endedAt}`,
    'taken-back': `was taken back at ${endedAt}: ${printable(reason ?? '')}`,
  };
  return [`A trial on ${formatShare(share)} of hosts, begun at ${startedAt}, ${news[state]}.`, ...linesOf(changes)];
}

function describe({ job, isNew, changes, trial }: JobChange, dryRun = false): string {
  if (trial?.state === 'running' && dryRun)
    return [`Job ${job} would try this on ${formatShare(trial.share)} of hosts.`, ...linesOf(trial.changes)].join('\n');
  if (trial && changes.length === 0) return `Job ${job}: ${trialLines(trial).join('\n')}`;
  const [created, changed] = dryRun ? ['would be created', 'would change'] : ['is created', 'has changed'];
  return [
    `Job ${job} ${isNew ? created : changes.length > 0 ? changed : 'is unchanged'}.`,
    ...linesOf(changes),
    ...(trial ? [`That ${dryRun ? 'would end' : 'ends'} its trial.`] : []),
  ].join('\n');
}

async function runShow(name: string, { json, all, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { settings, sources, trial } = await (await library()).showJob(name, options);
  if (json) return print(JSON.stringify(settings));
  const { leavesOf } = await import('../../jobs/settings-history.ts');
  const rows = leavesOf(settings)
    .filter(([setting]) => all || Object.hasOwn(sources, setting))
    .map(([setting, value]) => [setting, value === null ? '-' : shown(value), sources[setting] ?? 'default']);
  if (rows.length > 0) print(formatTable(['SETTING', 'VALUE', 'FROM'], rows));
  if (!all) print(`${rows.length > 0 ? '\nThe other' : 'All its'} settings have their defaults, which --all lists.`);
  if (trial) print(`\n${trialLines(trial).join('\n')}`);
}

async function runApply(file: string | undefined, { dryRun, try: share, for: time, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(file === undefined ? flags : { ...flags, config: file });
  const trial = { try: share as string | undefined, for: time as string | undefined };
  const changes = await (await library()).applyJobs({ ...options, ...trial, dryRun: Boolean(dryRun) });
  print(changes.map((change) => describe(change, Boolean(dryRun))).join('\n'));
}

async function runHistory(name: string, { json, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const versions = await (await library()).jobHistory(name, options);
  const lines = versions.flatMap(({ version, changedAt, source, changes, trials = [] }) => [
    `Version ${version}, ${changedAt}, by ${printable(source)}`,
    ...linesOf(changes),
    ...trials.flatMap(trialLines),
  ]);
  print(json ? JSON.stringify(versions) : lines.join('\n') || `Nobody has given job ${name} settings.`);
}

async function runUndo(name: string, { to, ...flags }: Flags): Promise<void> {
  if (to !== undefined && !/^\d+$/.test(String(to)))
    throw new UsageError(`--to: expected a version's number, got "${to}"`);
  const options = await optionsFrom(flags);
  print(describe(await (await library()).undoJob(name, { ...options, to: to === undefined ? to : Number(to) })));
}

async function runReset(name: string, settings: string[], flags: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  print(describe(await (await library()).resetJob(name, settings, options)));
}

/** The subcommands of `weir jobs` that show and change settings. */
export function jobSettingsCommands(jobs: Command): void {
  withCommonOptions(jobs.command('show <job>'))
    .description("show a job's settings in force, and where each came from")
    .option('--all', 'also list those that have their defaults')
    .option('--json', 'print all of them as one JSON object')
    .action(runShow);
  withCommonOptions(jobs.command('apply [file]'))
    .description('publish the jobs of a settings file, and print what changes')
    .option('--dry-run', 'only print what would change')
    .option(
      '--try <share>',
      'try each change on this share of hosts first, such as 10%, and take it back if it does harm',
    )
    .option('--for <duration>', 'how long a trial must do no harm before it holds for all hosts (default: 1h)')
    .action(runApply);
  withCommonOptions(jobs.command('history <job>'))
    .description("list the changes to a job's settings")
    .option('--json', 'print one JSON array')
    .action(runHistory);
  withCommonOptions(jobs.command('undo <job>'))
    .description("take back the last change to a job's settings")
    .option('--to <version>', 'bring back this version instead')
    .action(runUndo);
  withCommonOptions(jobs.command('reset <job> [setting...]'))
    .description('put the named settings of a job back to their defaults, or all of them')
    .action(runReset);
}
