import type { Command } from 'commander';
import { UsageError } from '../../support/errors.ts';
import { counted, formatCount } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

type RetryFlags = Flags & { host?: string; cause?: string; all?: boolean; dryRun?: boolean };

async function runRetry({ host, cause, all, dryRun, ...flags }: RetryFlags): Promise<void> {
  if (!(host || cause || flags.job || all || dryRun))
    throw new UsageError('choose dead letters with --host, --cause, --job or --all. --dry-run counts them by cause');
  const options = await optionsFrom(flags);
  const { retry } = await import('../../api/retry.ts');
  const { requeued, byCause, unusable } = await retry({ ...options, host, cause, dryRun });
  const causes = Object.entries(byCause).map(([reason, urls]) => `${formatCount(urls)} ${reason}`);
  if (requeued === 0) print('No dead letter to requeue.');
  else print(`${dryRun ? 'Would requeue' : 'Requeued'} ${counted(requeued, 'URL')}: ${causes.join(', ')}.`);
  if (requeued > 0 && !dryRun) print('A running crawl takes them up now. Otherwise, run weir crawl again.');
  if (unusable > 0) print(`Left ${counted(unusable, 'dead letter')} with no URL to fetch.`);
}

export function retryCommand(program: Command): void {
  withCommonOptions(program.command('retry'))
    .description('queue the URLs that failed again')
    .option('--host <host>', 'those of this host, or of *.example.org')
    .option('--cause <reason>', 'those with this reason, such as timeout or http-500')
    .option('--job <name>', 'those of this job')
    .option('--all', 'all of them')
    .option('--dry-run', 'only count them')
    .action(runRetry);
}
