import type { Command } from 'commander';
import { counted } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runExport(file: string, flags: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { exportCorpus } = await import('../../api/export.ts');
  const { rows } = await exportCorpus(file, options);
  terminal.log.info(`Wrote ${counted(rows, 'document')} to ${file}.`);
}

export function exportCommand(program: Command): void {
  withCommonOptions(program.command('export'))
    .description('write the corpus to a file')
    .argument('<file>', 'its ending picks the format: .jsonl, .jsonl.gz, .parquet or .csv')
    .option('--job <name>', "only this job's documents (default: those of all jobs)")
    .action(runExport);
}
