import type { Command } from 'commander';
import type { ExportChoices } from '../../schemas/settings/export.ts';
import { counted, formatCount } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runExport(
  file: string,
  { table, since, where, shardSize, dataset, split, ...flags }: Flags & ExportChoices,
): Promise<void> {
  const options = await optionsFrom(flags);
  const { exportCorpus } = await import('../../api/export.ts');
  const { rows, files, splits } = await exportCorpus(file, {
    ...options,
    table,
    since,
    where,
    shardSize,
    dataset,
    split,
  });
  if (rows === 0 && flags.job) terminal.log.warn(`Job ${flags.job} has no such rows. weir jobs lists the jobs.`);
  const place =
    shardSize && !dataset
      ? `${counted(files.length, 'shard')}, from ${files[0]?.name} on`
      : file === '-'
        ? 'standard output'
        : file;
  const bySplit = Object.entries(splits ?? {}).map(([name, count]) => `${formatCount(count)} in ${name}`);
  terminal.log.info(
    `Wrote ${counted(rows, table ? 'row' : 'document')} to ${place}${split ? `: ${bySplit.join(', ')}` : ''}.`,
  );
}

export function exportCommand(program: Command): void {
  withCommonOptions(program.command('export'))
    .description('write the corpus to a file or a dataset folder, with a manifest of counts and checksums')
    .argument(
      '<file>',
      'a path or s3://bucket/path, whose ending picks the format: .jsonl, .jsonl.gz, .parquet, .csv or .csv.gz; or - for JSON Lines on standard output',
    )
    .option('--dataset', 'write a folder that Hugging Face datasets loads: Parquet shards, and a card in README.md')
    .option('--split <shares>', "a dataset's splits, such as train=98,validation=2 (default: all in train)")
    .option('--job <name>', "only this job's documents (default: those of all jobs)")
    .option('--table <name>', 'items, verdicts or any other table (default: corpus)')
    .option('--since <time>', 'only rows from a time on, such as 2026-03-01T12:00Z, or 24h for the last day')
    .option('--where <condition>', 'only rows that meet a condition in SQL, such as "word_count > 200"')
    .option('--shard-size <size>', 'split into numbered files of so many rows (100000) or so much data (500MB)')
    .action(runExport);
}
