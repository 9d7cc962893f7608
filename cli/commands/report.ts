import type { Command } from 'commander';
import { counted } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runReport({ out, ...flags }: Flags & { out: string }): Promise<void> {
  const options = await optionsFrom(flags);
  const { report } = await import('../../api/report.ts');
  const { documents, tokens } = await report({ ...options, out });
  terminal.log.info(`Wrote a report on ${counted(documents, 'document')} and ${counted(tokens, 'token')} to ${out}.`);
}

export function reportCommand(program: Command): void {
  withCommonOptions(program.command('report'))
    .description('write one self-contained web page on what the corpus holds, and what was kept out')
    .option('--out <file>', 'where to write it', 'report.html')
    .option('--job <name>', "only this job's documents (default: those of all jobs)")
    .action(runReport);
}
