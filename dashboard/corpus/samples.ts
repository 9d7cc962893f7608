import type { Warehouse } from '../../backends/warehouse.ts';
import type { Sample } from '../page/corpus/wire.ts';
import { IN_JOB } from './facets.ts';

/** Ids travel in the request's URL, of which a proxy takes 8 KB. */
const IDS_A_QUERY = 150;
const TITLE_CHARACTERS = 300;

/**
 * The documents whose ids come next after `start`, going round at the end. Ids are hashes, so that is a random sample,
 * and its rows lie together on disk. `condition` narrows it.
 */
export async function randomIds(
  warehouse: Warehouse,
  { job, start, count, condition = '1' }: { job: string; start: string; count: number; condition?: string },
): Promise<string[]> {
  const ids: string[] = [];
  for (const side of ['>', '<=']) {
    if (ids.length === count) break;
    const rows = await warehouse.select<{ id: string }>(
      `SELECT id FROM corpus WHERE ${IN_JOB} AND id ${side} {start:String} AND ${condition} ORDER BY id LIMIT {count:UInt32}`,
      { job, start, count: count - ids.length },
    );
    ids.push(...rows.map(({ id }) => id));
  }
  return ids;
}

/** Reads a table in place of its view, which for a few scattered ids would merge all the text between them. */
const latestOf = (table: string, version: string, columns: string, condition = '1') =>
  `SELECT job, id, url, scores, language, tokens, verdict, leftUTF8(heading, ${TITLE_CHARACTERS}) AS title,
     leftUTF8(whole, {characters:UInt32}) AS text, lengthUTF8(whole) AS characters
   FROM (
     SELECT job, id, url, scores, ${columns} FROM ${table} WHERE id IN {ids:Array(String)}
     ORDER BY ${version} DESC LIMIT 1 BY id
   ) WHERE ${condition}`;

const DOCUMENTS = latestOf(
  'corpus_rows',
  'fetched_at',
  "language, token_count AS tokens, 'kept' AS verdict, title AS heading, text AS whole, withdrawn",
  'NOT withdrawn',
);

const DROPPED = latestOf(
  'verdicts_rows',
  'decided_at',
  `verdict, text_expires_at > now64(3) AS is_stored, if(is_stored, text, '') AS whole, if(is_stored, page, '') AS facts,
   JSONExtractString(facts, 'title') AS heading, JSONExtractString(facts, 'language') AS language,
   JSONExtractUInt(facts, 'token_count') AS tokens`,
);

/** The start of each page, kept or dropped, in the order of `ids`. A page that has been forgotten may be missing. */
export async function readSamples(warehouse: Warehouse, ids: string[], characters: number): Promise<Sample[]> {
  const found = new Map<string, Sample>();
  for (const sql of [DOCUMENTS, DROPPED]) {
    const wanted = ids.filter((id) => !found.has(id)).sort();
    while (wanted.length > 0) {
      const rows = await warehouse.select<Sample>(sql, { ids: wanted.splice(0, IDS_A_QUERY), characters });
      for (const row of rows) found.set(row.id, row);
    }
  }
  return ids.flatMap((id) => found.get(id) ?? []);
}
