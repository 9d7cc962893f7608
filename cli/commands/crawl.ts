import type { Command } from 'commander';
import { WeirError } from '../../support/errors.ts';
import { logSummary } from '../crawl-report.ts';
import { EXIT_STATUSES } from '../exit-statuses.ts';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, rerunOption, seedingFrom, withSeedOptions } from '../options.ts';

async function runCrawl(seeds: string[], { fresh, ...flags }: Flags): Promise<void> {
  const signal = interruption();
  const { seeding, settings } = seedingFrom(flags);
  const options = await optionsFrom(settings);
  const [{ crawl }, { progressLine }] = await Promise.all([
    import('../../api/crawl.ts'),
    import('../progress-line.ts'),
  ]);
  const summary = await crawl({ ...options, ...seeding, seeds, fresh: Boolean(fresh), signal, ...progressLine() });
  logSummary(summary);
  if (summary.ending === 'interrupted') process.exitCode = EXIT_STATUSES.failed.status;
  else if (summary.whyNothing) throw new WeirError(`no seed could be fetched. ${summary.whyNothing}`);
}

export function crawlCommand(program: Command): void {
  withSeedOptions(program.command('crawl'))
    .summary('crawl sites into a corpus; run again, it resumes')
    .description(
      'Crawl from the seeds, and keep the main text of each good page. Run again, it resumes the job and applies the options that you changed. Options that you leave out stay as they were.',
    )
    .argument(
      '[seed...]',
      'where to start: a URL, a file of URLs, or - for standard input (default: go on with the job)',
    )
    .addOption(
      rerunOption('--fresh', 'Start the job over, without its queue and documents. Its settings and other jobs stay.'),
    )
    .action(runCrawl);
}
