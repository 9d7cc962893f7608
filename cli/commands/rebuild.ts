import type { Command } from 'commander';
import { counted, formatCount } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

async function runRebuild(flags: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { rebuild } = await import('../../api/rebuild.ts');
  const jobs = await rebuild(options);
  for (const { job, finished, queued, documents, needsSeeds } of jobs) {
    print(
      `Job ${job}: ${counted(queued, 'URL')} to fetch, ${formatCount(finished)} finished, ${counted(documents, 'document')}.`,
    );
    if (needsSeeds) print(`Give job ${job} its seeds again first: its schedule or its credentials depend on them.`);
  }
  print(
    jobs.length > 0
      ? 'Start the workers, or run weir crawl, to go on.'
      : 'The tables hold no URLs. Give the seeds again.',
  );
}

export function rebuildCommand(program: Command): void {
  withCommonOptions(program.command('rebuild'))
    .description('restore the queues and the seen URLs after Redis has lost them')
    .action(runRebuild);
}
