import { checkExportPath, type Exported, exportCorpus as exportFrom } from '../corpus/export.ts';
import { type Options, withSession } from './session.ts';

/** Writes the corpus in the format that the file's ending names: that of `job`, or else of all jobs. */
export async function exportCorpus(file: string, options: Options = {}): Promise<Exported> {
  checkExportPath(file);
  return withSession(options, 'reader', ({ backends }) => exportFrom(backends.warehouse, file, { job: options.job }));
}
