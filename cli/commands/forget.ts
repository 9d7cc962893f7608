import { type Command, Option } from 'commander';
import { UsageError } from '../../support/errors.ts';
import { counted, formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

type ForgetFlags = Flags & { list?: boolean; undo?: boolean; dryRun?: boolean };

async function runForget(targets: string[], { list, undo, dryRun, ...flags }: ForgetFlags): Promise<void> {
  if (Boolean(list) === targets.length > 0) throw new UsageError('give the URLs or domains to forget, or else --list');
  const options = await optionsFrom(flags);
  const { forget, forgotten, unforget } = await import('../../api/forget.ts');
  if (list) {
    const rows = (await forgotten(options)).map(({ kind, target, set_at }) => [
      kind,
      target,
      new Date(set_at).toISOString(),
    ]);
    return print(rows.length > 0 ? formatTable(['KIND', 'TARGET', 'SINCE'], rows) : 'Nothing has been forgotten.');
  }
  if (undo) {
    await unforget(targets, options);
    return print(`No longer keeping out ${targets.join(', ')}. No document comes back until it is fetched again.`);
  }
  for (const { kind, target, documents } of await forget(targets, { ...options, dryRun })) {
    const what = kind === 'url' ? `the URL ${target}` : `the domain ${target} and all under it`;
    print(`${dryRun ? 'Would forget' : 'Forgot'} ${what}: ${counted(documents, 'document')}.`);
  }
}

export function forgetCommand(program: Command): void {
  withCommonOptions(program.command('forget'))
    .description("remove a URL or a domain from every job's corpus, and keep it out")
    .argument('[url|domain...]')
    .option('--dry-run', 'only count the documents')
    .option('--list', 'show what is being kept out')
    .addOption(new Option('--undo', 'stop keeping these out').conflicts(['dryRun', 'list']))
    .action(runForget);
}
