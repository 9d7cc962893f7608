import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, withCrawlOptions } from '../options.ts';

async function runWorker(stages: string[], flags: Flags): Promise<void> {
  const signal = interruption();
  const options = await optionsFrom(flags);
  const { run } = await import('../../api/run.ts');
  await run({ ...options, stages, signal });
}

export function runCommand(program: Command): void {
  withCrawlOptions(program.command('run'))
    .description('start a worker that crawls until it is stopped')
    .argument('[stage...]', 'the stages to run, such as parse or sink (default: all)')
    .addHelpText('after', '\nJob options apply only to jobs whose settings no other command has set.')
    .action(runWorker);
}
