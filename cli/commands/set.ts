import type { Command } from 'commander';
import type { LiveSetting } from '../../schemas/records/steering.ts';
import { UsageError } from '../../support/errors.ts';
import { formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print, terminal } from '../terminal.ts';

/** The settings' schemas parse numbers and switches from text, so only a list is read as JSON here. */
function readValue(text: string): unknown {
  try {
    return text.startsWith('[') ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

function readChange(change: string): [name: string, value: unknown] {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(change) ?? [];
  if (!name || !value) throw new UsageError(`expected NAME=VALUE, such as maxRate=0.5, but got "${change}"`);
  return [name.trim(), readValue(value.trim())];
}

function describe(settings: LiveSetting[]): string {
  if (settings.length === 0) return 'No live setting is in force.';
  return formatTable(
    ['SETTING', 'VALUE', 'JOB', 'HOST', 'SINCE'],
    settings.map(({ name, value, job, host, set_at }) => [
      name,
      String(JSON.parse(value)),
      job || '(all)',
      host || '(all)',
      new Date(set_at).toISOString(),
    ]),
  );
}

async function change(changes: [string, unknown][], { host, json, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { liveSettings, setLive } = await import('../../api/live-settings.ts');
  const settings = await (changes.length === 0
    ? liveSettings(options)
    : setLive(Object.fromEntries(changes), { ...options, host: host as string | undefined }));
  const undone = changes.flatMap(([name, value]) => (value === null ? name : []));
  if (undone.length > 0) terminal.log.info(`Unset ${undone.join(', ')}.`);
  print(json ? JSON.stringify(settings) : describe(settings));
}

const withScope = (command: Command): Command =>
  withCommonOptions(command)
    .option('--job <name>', 'for this job only')
    .option('--host <host>', 'for this host only, or for *.example.org')
    .option('--json', 'print the live settings as JSON');

export function setCommands(program: Command): void {
  withScope(program.command('set'))
    .description('change settings while a crawl runs, or list such changes')
    .argument('[name=value...]')
    .action((changes: string[], flags: Flags) => change(changes.map(readChange), flags));
  withScope(program.command('unset'))
    .description('undo changes that were made with set')
    .argument('<name...>')
    .action((names: string[], flags: Flags) =>
      change(
        names.map((name) => [name, null]),
        flags,
      ),
    );
}
