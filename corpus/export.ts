import { accessSync, constants, createReadStream, createWriteStream, mkdirSync } from 'node:fs';
import { rename, rm } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import type { Warehouse } from '../backends/warehouse.ts';
import { messageOf, UsageError } from '../support/errors.ts';

const FORMATS = { '.jsonl': 'JSONEachRow', '.jsonl.gz': 'JSONEachRow', '.parquet': 'Parquet', '.csv': 'CSVWithNames' };
const TEXT_COLUMNS = ['title', 'text', 'author', 'canonical_url', 'license'];

export interface Exported {
  rows: number;
}

/** Returns the ClickHouse format for a file, or throws if it could not be written. */
export function checkExportPath(file: string): string {
  const [, format] = Object.entries(FORMATS).find(([ending]) => file.toLowerCase().endsWith(ending)) ?? [];
  if (!format)
    throw new UsageError(`cannot tell the format of ${file}: end its name in ${Object.keys(FORMATS).join(', ')}`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${messageOf(error)}`);
  }
  return format;
}

/** A leading apostrophe keeps a spreadsheet from running text as a formula. */
const asPlainCell = (column: string) =>
  `if(match(${column}, '^[=+@\\\\t\\\\r-]'), concat('''', ${column}), ${column}) AS ${column}`;

/** The file appears whole or not at all. */
export async function exportCorpus(
  warehouse: Warehouse,
  file: string,
  { job = '' }: { job?: string },
): Promise<Exported> {
  const format = checkExportPath(file);
  const forCsv =
    format === 'CSVWithNames' ? `REPLACE (${TEXT_COLUMNS.map(asPlainCell)}, toJSONString(metadata) AS metadata)` : '';
  const from = "FROM corpus WHERE {job:String} IN (job, '')";
  const style =
    "SETTINGS date_time_output_format = 'iso', output_format_json_escape_forward_slashes = 0, format_csv_null_representation = ''";
  const [plain, packed] = [resolve(`${file}.partial`), resolve(`${file}.packing`)];
  try {
    await warehouse.renderToFile(plain, `SELECT * EXCEPT stored_at ${forCsv} ${from} ${style}`, format, { job });
    const gzips = file.toLowerCase().endsWith('.gz');
    if (gzips) await pipeline(createReadStream(plain), createGzip(), createWriteStream(packed));
    await rename(gzips ? packed : plain, file);
  } finally {
    await Promise.all([plain, packed].map((path) => rm(path, { force: true })));
  }
  const [counted] = await warehouse.select<Exported>(`SELECT count() AS rows ${from}`, { job });
  return { rows: counted?.rows ?? 0 };
}
