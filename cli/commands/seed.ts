import type { Command } from 'commander';
import { counted } from '../format.ts';
import { type Flags, optionsFrom, withCrawlOptions } from '../options.ts';
import { print, terminal } from '../terminal.ts';

async function runSeed(seeds: string[], { dryRun, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const [{ seed, seedsOf }, { resolveSettings }] = await Promise.all([
    import('../../api/seed.ts'),
    import('../../schemas/settings/settings.ts'),
  ]);
  if (dryRun) {
    const { urlColumn } = resolveSettings(flags).worker;
    for await (const batch of seedsOf(seeds, urlColumn, terminal.log)) print(batch.map(({ url }) => url).join('\n'));
    return;
  }
  const { published, rejected } = await seed({ ...options, seeds });
  terminal.log.info(
    `Published ${counted(published, 'seed')}${rejected ? `, and skipped ${counted(rejected, 'bad line')}` : ''}.`,
  );
}

export function seedCommand(program: Command): void {
  withCrawlOptions(program.command('seed'))
    .description('publish seeds and their job, for workers to crawl')
    .argument('<seed...>', 'a URL, a file of URLs, or - for standard input')
    .option('--dry-run', 'print the normalised URLs, one a line, and publish nothing')
    .action(runSeed);
}
