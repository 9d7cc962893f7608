import { UsageError } from '../support/errors.ts';
import { writeWhole } from '../support/write-whole.ts';
import { existingJob } from './job-records.ts';
import { type Options, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

export type ReportOptions = Options & {
  /** Where the page is written. Its name ends in `.html`. */
  out: string;
};

export interface Reported {
  documents: number;
  tokens: number;
  /** The size of the file. */
  bytes: number;
}

/** Writes one self-contained page on what the corpus holds: that of `job`, or of all jobs. */
export async function report({ out, ...options }: ReportOptions): Promise<Reported> {
  // An `out` that was meant for a crawl names a corpus, which this would replace.
  if (!/\.html?$/i.test(out))
    throw new UsageError(`a report is a web page, so its name must end in .html, unlike "${out}"`);
  const { readContents } = await import('../dashboard/corpus/contents.ts');
  const { readReport, reportHtml } = await import('../dashboard/corpus/report.ts');
  return withSession(options, 'reader', async (session) => {
    const job = options.job === undefined ? '' : (await existingJob(session, session.settings.jobName)).name;
    const contents = await readContents(sourcesOf(session), job, Date.now());
    const html = await reportHtml(await readReport(session.backends.warehouse, contents));
    await writeWhole(out, html);
    return { documents: contents.documents, tokens: contents.tokens, bytes: Buffer.byteLength(html) };
  });
}
