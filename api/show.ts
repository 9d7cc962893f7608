import { readTarget, spellingsOf } from '../monitor/target.ts';
import type { Document } from '../schemas/records/document.ts';
import { WeirError } from '../support/errors.ts';
import { documentId } from '../urls/identity.ts';
import { selectionSql } from './selection.ts';
import { type Options, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

export interface StoredText extends Pick<Document, 'job' | 'url' | 'title' | 'text'> {
  /** `kept`, or the verdict under which the text of a dropped page is stored for a while. */
  verdict: string;
}

/** A page's text as it is stored, in `job` or in each job that has it. A bare host name stands for its home page. */
export async function show(target: string, options: Options = {}): Promise<StoredText[]> {
  const read = readTarget(target);
  const urls = spellingsOf('host' in read ? (readTarget(`${target.trim()}/`) as { url: string; bare: boolean }) : read);
  return withSession(options, 'reader', async (session) => {
    const { warehouse, jobs: book } = sourcesOf(session);
    await book.refresh();
    const { where, parameters } = selectionSql({ job: options.job });
    const jobs = await warehouse.select<{ job: string }>(
      `SELECT DISTINCT job FROM verdicts_rows WHERE ${where}`,
      parameters,
    );
    const ids = jobs.flatMap(({ job }) => urls.map((url) => documentId(job, book.get(job).urlOf(url))));
    const texts = await warehouse.select<StoredText>(
      `SELECT * FROM (
         SELECT job, url, title, text, 'kept' AS verdict FROM corpus WHERE id IN {ids:Array(String)}
         UNION ALL SELECT job, url, '', text, toString(verdict) FROM verdicts WHERE id IN {ids:Array(String)} AND text != ''
       ) ORDER BY job`,
      { ids },
    );
    if (texts.length === 0)
      throw new WeirError(`no text is stored for ${urls[0]}. weir explain says what became of it`);
    return texts;
  });
}
