import type { Command } from 'commander';
import type { BackupSummary } from '../../api/backup.ts';
import { WeirError } from '../../support/errors.ts';
import { counted, formatCount } from '../format.ts';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const describe = ({ queued, seen, rows, claims, records }: BackupSummary): string =>
  `${counted(queued, 'queued URL')}, ${formatCount(seen)} seen, ${counted(rows, 'table row')}, ` +
  `${counted(claims, 'claim')} and ${counted(records, 'topic record')}`;

async function runBackup(file: string, flags: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { backup } = await import('../../api/backup.ts');
  const signal = interruption('Stopping the backup.');
  const saved = await backup(file, { ...options, signal }).catch((error: unknown) => {
    throw signal.aborted ? new WeirError(`The backup was interrupted, and ${file} was not written.`) : error;
  });
  print(`Saved ${describe(saved)} in ${file} (${(saved.bytes / 1e6).toFixed(1)} MB).`);
}

async function runRestore(file: string, { dryRun, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { restore } = await import('../../api/backup.ts');
  const saved = await restore(file, { ...options, dryRun: Boolean(dryRun) });
  print(`${dryRun ? `${file} is sound. It holds` : 'Restored'} ${describe(saved)}, as of ${saved.createdAt}.`);
  if (!dryRun) print('Start the workers, or run weir crawl, to go on.');
}

export function backupCommands(program: Command): void {
  withCommonOptions(program.command('backup'))
    .description('save the whole state to one file, also during a crawl')
    .argument('<file>', 'the file to write')
    .action(runBackup);
  withCommonOptions(program.command('restore'))
    .description('put a backup into an empty data folder or namespace')
    .argument('<file>', 'a file that weir backup wrote')
    .option('--dry-run', 'only verify the file, and say what it holds')
    .action(runRestore);
}
