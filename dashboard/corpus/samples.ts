import type { Warehouse } from '../../backends/warehouse.ts';
import { reasonOf } from '../../monitor/explain/reason.ts';
import { IN_JOB } from '../figures/traffic.ts';
import type { Sample } from '../page/corpus/wire.ts';
import { IS_STORED } from '../pages/stores.ts';

/** Ids travel in the request's URL, of which a proxy takes 8 KB. */
const IDS_A_QUERY = 150;
const TITLE_CHARACTERS = 300;

/**
 * The documents whose ids come next after `start`, going round at the end. Ids are hashes, so that is a random sample,
 * and its rows lie together on disk. `rows` is a view with a condition.
 */
export async function randomIds(
  warehouse: Warehouse,
  { job, start, count, rows = 'corpus WHERE 1' }: { job: string; start: string; count: number; rows?: string },
): Promise<string[]> {
  const ids: string[] = [];
  for (const side of ['>', '<=']) {
    if (ids.length === count) break;
    const found = await warehouse.select<{ id: string }>(
      `SELECT id FROM ${rows} AND ${IN_JOB} AND id ${side} {start:String} ORDER BY id LIMIT {count:UInt32}`,
      { job, start, count: count - ids.length },
    );
    ids.push(...found.map(({ id }) => id));
  }
  return ids;
}

/** Reads a table in place of its view, which for a few scattered ids would merge all the text between them. */
const latestOf = (table: string, version: string, columns: string, condition = '1') =>
  `SELECT job, id, url, scores, language, tokens, verdict, value, detail, leftUTF8(heading, ${TITLE_CHARACTERS}) AS title,
     leftUTF8(whole, {characters:UInt64}) AS text, lengthUTF8(whole) AS characters
   FROM (
     SELECT job, id, url, scores, ${columns} FROM ${table} WHERE id IN {ids:Array(String)}
     ORDER BY ${version} DESC LIMIT 1 BY id
   ) WHERE ${condition}`;

const DOCUMENTS = latestOf(
  'corpus_rows',
  'fetched_at',
  "language, token_count AS tokens, 'kept' AS verdict, NULL AS value, '' AS detail, title AS heading, text AS whole, withdrawn",
  'NOT withdrawn',
);

/** A held page's draft outlasts the text that is stored with its verdict. */
const DROPPED = latestOf(
  'verdicts_rows',
  'decided_at',
  `verdict, value, detail, ${IS_STORED} AS is_stored,
   if(is_stored AND page != '', page, JSONExtractRaw(draft, 'document')) AS facts,
   if(is_stored AND text != '', text, JSONExtractString(facts, 'text')) AS whole,
   JSONExtractString(facts, 'title') AS heading, JSONExtractString(facts, 'language') AS language,
   JSONExtractUInt(facts, 'token_count') AS tokens`,
);

type Row = Omit<Sample, 'reason'> & { value: number | null; detail: string };

const sampleOf = ({ value, detail, ...row }: Row): Sample => ({
  ...row,
  reason: row.verdict === 'kept' ? '' : reasonOf({ verdict: row.verdict, value, detail }),
});

/** The start of each page, kept or dropped, in the order of `ids`. A page that has been forgotten may be missing. */
export async function readSamples(warehouse: Warehouse, ids: string[], characters: number): Promise<Sample[]> {
  const found = new Map<string, Sample>();
  for (const sql of [DOCUMENTS, DROPPED]) {
    const wanted = ids.filter((id) => !found.has(id)).sort();
    while (wanted.length > 0) {
      const rows = await warehouse.select<Row>(sql, { ids: wanted.splice(0, IDS_A_QUERY), characters });
      for (const row of rows) found.set(row.id, sampleOf(row));
    }
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}
