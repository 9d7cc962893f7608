import type { LabelledText } from '../corpus/scores/training/example-file.ts';
import { isWithheld, VERDICTS } from '../schemas/verdicts.ts';
import { counted } from '../support/format.ts';
import { selectionSql } from './selection.ts';
import { type Options, withSession } from './session.ts';

/** The pages that a person decided in review, as examples to learn from. One that has opted out since is left out. */
export function reviewedPages(options: Options): Promise<LabelledText[]> {
  const { where, parameters } = selectionSql({ job: options.job });
  return withSession(options, 'reader', async ({ backends, log }) => {
    // Decisions from before the table `reviews` show only in the verdicts, and an accepted page's text only in `corpus`.
    const earlier = `FROM verdicts WHERE ${where} AND (job, id) NOT IN (SELECT job, id FROM reviews_rows)`;
    const pages = await backends.warehouse.select<LabelledText>(
      `SELECT JSONExtractString(draft, 'document', 'text') AS text, toUInt8(decision = 'accepted') AS label FROM reviews
         WHERE ${where} AND draft != '' AND (job, id) NOT IN (SELECT job, id FROM verdicts WHERE verdict IN {withheld:Array(String)})
       UNION ALL
       SELECT text, toUInt8(verdict = 'accepted') AS label ${earlier} AND verdict IN ('accepted', 'rejected')
       UNION ALL
       SELECT text, toUInt8(1) AS label FROM corpus
         WHERE (job, id) IN (SELECT job, id ${earlier} AND verdict = 'kept' AND detail = 'accepted')`,
      { ...parameters, withheld: Object.keys(VERDICTS).filter(isWithheld) },
    );
    const usable = pages.filter(({ text }) => text !== '');
    const expired = pages.length - usable.length;
    if (expired > 0)
      log.warn(`Left out ${counted(expired, 'reviewed page')} whose text is not stored. See keepDropped`);
    return usable;
  });
}
