import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf, UsageError } from '../../support/errors.ts';

export interface FileFormat {
  ending: string;
  /** ClickHouse's name for it. */
  name: 'JSONEachRow' | 'Parquet' | 'CSVWithNames';
}

export interface Column {
  name: string;
  type: string;
}

const FORMATS: FileFormat[] = [
  { ending: '.jsonl', name: 'JSONEachRow' },
  { ending: '.jsonl.gz', name: 'JSONEachRow' },
  { ending: '.parquet', name: 'Parquet' },
  { ending: '.csv', name: 'CSVWithNames' },
  { ending: '.csv.gz', name: 'CSVWithNames' },
];

export const OUTPUT_SETTINGS = [
  'max_threads = 1',
  'output_format_json_escape_forward_slashes = 0',
  "format_csv_null_representation = ''",
  // An item's fields are to come out as they went in.
  'input_format_try_infer_dates = 0',
  'input_format_try_infer_datetimes = 0',
].join(', ');

/** Returns the format that a file's name asks for, or throws if the file could not be written. */
export function checkExportPath(file: string): FileFormat {
  const format = FORMATS.find(({ ending }) => file.toLowerCase().endsWith(ending));
  const endings = FORMATS.map(({ ending }) => ending).join(', ');
  if (!format) throw new UsageError(`cannot tell the format of ${file}: end its name in ${endings}`);
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error('it is not a plain file');
  } catch (error) {
    throw new UsageError(`cannot write ${file}: ${messageOf(error)}`);
  }
  return format;
}

function csvCell(column: string, type: string): string {
  if (/^(Map|Array|Tuple)/.test(type)) return `toJSONString(${column})`;
  // A leading apostrophe keeps a spreadsheet from running text as a formula.
  return type.includes('String')
    ? `if(match(${column}, '^(\\\\s*[-=+@]|[\\\\t\\\\r])'), concat('''', ${column}), ${column})`
    : column;
}

/** How a column is selected for a format. */
export function cellOf({ name, type }: Column, table: string, format: FileFormat): string {
  const column = `\`${name}\``;
  if (format.name === 'CSVWithNames') return `${csvCell(column, type)} AS ${column}`;
  return format.name === 'JSONEachRow' && table === 'items' && name === 'fields'
    ? 'CAST(fields AS JSON) AS fields'
    : column;
}
