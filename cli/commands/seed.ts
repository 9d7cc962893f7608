import type { Command } from 'commander';
import { expandSeeds } from '../../seeds/expand.ts';
import { counted } from '../format.ts';
import { type Flags, optionsFrom, seedingFrom, withSeedOptions } from '../options.ts';
import { print, terminal } from '../terminal.ts';

async function runSeed(seeds: string[], { dryRun, ...flags }: Flags): Promise<void> {
  const { seeding, settings } = seedingFrom(flags);
  const options = await optionsFrom(settings);
  const [{ seed, seedsOf }, { resolveSettings }] = await Promise.all([
    import('../../api/seed.ts'),
    import('../../schemas/settings/settings.ts'),
  ]);
  if (settings.out)
    terminal.log.warn('weir seed fetches nothing, so it writes no --out file. weir export writes the corpus.');
  if (dryRun) {
    const { worker, seeds: inFile } = resolveSettings(settings);
    const batches = seedsOf(seeds.length > 0 ? seeds : inFile, worker.urlColumn, terminal.log);
    for await (const batch of seeding.expand ? expandSeeds(batches) : batches)
      print(batch.map(({ url }) => url).join('\n'));
    return;
  }
  const { published, rejected } = await seed({ ...options, ...seeding, seeds });
  terminal.log.info(
    `Published ${counted(published, 'seed')}${rejected ? `, and skipped ${counted(rejected, 'bad line')}` : ''}.`,
  );
}

export function seedCommand(program: Command): void {
  withSeedOptions(program.command('seed'))
    .description('add seeds to a job, for running workers to crawl')
    .argument('[seed...]', 'a URL, a file of URLs, or - for standard input (default: seeds in the settings file)')
    .option('--dry-run', 'print the normalised URLs, one a line, and publish nothing')
    .action(runSeed);
}
