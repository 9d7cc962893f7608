import { checkExportPath, exportCorpus as exportFrom } from '../corpus/export/export.ts';
import { exportLines } from '../corpus/export/lines.ts';
import type { Exported } from '../corpus/export/manifest.ts';
import { sharedTextsWarning } from '../corpus/export/shared-texts.ts';
import { checkSettings } from '../schemas/settings/check.ts';
import { type ExportChoices, exportChoices } from '../schemas/settings/export.ts';
import { UsageError } from '../support/errors.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

const STANDARD_OUTPUT = '-';

export type ExportOptions = Options & ExportChoices;

/** Gives a function from a job's name to its settings, if they are stored and can be read. */
async function storedSettings(session: Session) {
  const { jobs } = sourcesOf(session);
  await jobs.refresh();
  return (name: string) => (jobs.names.includes(name) && !jobs.get(name).fault ? jobs.get(name).settings : undefined);
}

/**
 * Writes the corpus, or another table, in the format that the file's ending names: the rows of `job`, or of all jobs.
 * With `dataset`, it writes a folder of shards with a card. Either may be a path or `s3://bucket/path`.
 * The target `-` stands for JSON Lines on standard output.
 */
export async function exportCorpus(
  target: string,
  { table, since, where, shardSize, dataset, split, ...options }: ExportOptions = {},
): Promise<Exported> {
  const given = { table, since, where, shardSize, dataset, split };
  const choices = { ...checkSettings(exportChoices, given, 'options'), job: options.job };
  const selection = { ...choices, table: choices.table ?? 'corpus' };
  if (!dataset && split !== undefined) throw new UsageError('--split needs --dataset');
  if (dataset && selection.table !== 'corpus')
    throw new UsageError('--dataset exports the corpus, and takes no --table');
  if (target === STANDARD_OUTPUT && (dataset || shardSize !== undefined))
    throw new UsageError('standard output takes JSON Lines only: give --dataset or --shard-size a path');
  if (!dataset && target !== STANDARD_OUTPUT) checkExportPath(target, options.env);

  return withSession(options, 'reader', async (session) => {
    const {
      backends: { warehouse },
      log,
      env,
    } = session;
    const warning = await sharedTextsWarning(warehouse, selection);
    if (warning) log.warn(warning);
    if (target === STANDARD_OUTPUT) return exportLines(warehouse, process.stdout, selection);
    if (!dataset) return exportFrom(warehouse, target, choices, env);
    const { exportDataset } = await import('../corpus/export/dataset/dataset.ts');
    return exportDataset(warehouse, target, { ...choices, settingsOf: await storedSettings(session), log, env });
  });
}
