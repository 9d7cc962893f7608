import type { Command } from 'commander';
import { WeirError } from '../../support/errors.ts';
import { logSummary } from '../crawl-report.ts';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, seedingFrom, withSeedOptions } from '../options.ts';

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
  if (summary.ending === 'interrupted') process.exitCode = 1;
  else if (summary.whyNothing) throw new WeirError(`no seed could be fetched. ${summary.whyNothing}`);
}

export function crawlCommand(program: Command): void {
  withSeedOptions(program.command('crawl'))
    .description('run every stage until the crawl is done; run again, it resumes')
    .argument('[seed...]', 'a URL, a file of URLs, or - for standard input')
    .option('--fresh', 'start the job over, without its queue and documents; its settings and other jobs stay')
    .action(runCrawl);
}
