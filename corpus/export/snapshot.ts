import { randomBytes } from 'node:crypto';
import type { Warehouse } from '../../backends/warehouse.ts';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import type { Column } from './formats.ts';
import type { ShardSize } from './shards.ts';

const PREFIX = '_export_';
/** Rows hold pages of text, and the defaults would gather a million of them before writing any. */
const IN_SMALL_BLOCKS =
  'max_block_size = 1024, min_insert_block_size_bytes = 33554432, max_threads = 1, max_insert_threads = 1';
/** The copy is read once, so merging its parts would only cost memory and time. */
const WITHOUT_MERGES =
  'max_bytes_to_merge_at_max_space_in_pool = 1, parts_to_delay_insert = 100000, parts_to_throw_insert = 100000';
/** For a query that groups or sorts a row for each document: past 64 MB, it goes on on disk. */
export const SPILLING =
  'max_bytes_before_external_group_by = 67108864, max_bytes_before_external_sort = 67108864, max_threads = 1';

export interface Selection {
  table: string;
  job?: string;
  since?: Date;
  /** A condition in SQL. */
  where?: string;
  shardSize?: ShardSize;
}

export interface Snapshot {
  /** A table of the selected rows, numbered from 0 in `_row`, with their sizes in `_bytes`. */
  table: string;
  columns: Column[];
  /** Makes an empty table that lasts as long as the snapshot, and returns its name. Its columns include `_row`. */
  addTable(columns: string): Promise<string>;
}

async function columnsOf(warehouse: Warehouse, table: string): Promise<Column[]> {
  const all = await warehouse.select<Column & { table: string }>(
    `SELECT table, name, type FROM system.columns WHERE database = currentDatabase()
      AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine = 'View')
      ORDER BY table, position`,
  );
  const columns = all.filter((column) => column.table === table);
  if (columns.length > 0) return columns;
  throw new UsageError(
    `unknown table "${table}": expected ${[...new Set(all.map((column) => column.table))].join(', ')}`,
  );
}

function conditionOf({ table, job, since, where }: Selection, columns: Column[]): string {
  const times = columns.filter(({ type }) => type.startsWith('DateTime')).map(({ name }) => name);
  const time = times.find((name) => !name.includes('expires'));
  if (since && !time) throw new UsageError(`the table ${table} has no time for --since to go by`);
  if (job && !columns.some(({ name }) => name === 'job')) throw new UsageError(`the table ${table} is not kept by job`);
  const conditions = [
    job && 'job = {job:String}',
    since && `${time} >= fromUnixTimestamp64Milli({since:Int64})`,
    // On lines of its own, since it may end in a comment.
    where && `(\n${where}\n)`,
  ];
  return conditions.filter(Boolean).join(' AND ') || 'true';
}

/** An export that was killed leaves its table behind. */
async function dropAbandoned(warehouse: Warehouse): Promise<void> {
  const abandoned = await warehouse.select<{ name: string }>(
    `SELECT name FROM system.tables WHERE database = currentDatabase() AND match(name, '^${PREFIX}[0-9a-f]+$')
      AND metadata_modification_time < now() - INTERVAL 1 DAY`,
  );
  for (const { name } of abandoned) await warehouse.select(`DROP TABLE IF EXISTS ${name} SYNC`);
}

function explainMissingRight(error: unknown): never {
  if (!/\((READONLY|ACCESS_DENIED)\)$/.test(messageOf(error))) throw error;
  const advice = 'A user who may only read can write a file with weir sql --format Parquet.';
  throw new WeirError(`An export copies its rows to a table of its own: ${messageOf(error)}. ${advice}`);
}

/** A selection's columns, and the `FROM` and `WHERE` clauses that give its rows. Throws for a bad table or condition. */
export async function querySelecting(warehouse: Warehouse, selection: Selection) {
  const columns = (await columnsOf(warehouse, selection.table).catch(explainMissingRight)).filter(
    ({ name }) => name !== 'stored_at',
  );
  const from = `FROM \`${selection.table}\` WHERE ${conditionOf(selection, columns)}`;
  const parameters = { job: selection.job ?? '', since: selection.since?.getTime() ?? 0 };
  if (selection.where)
    await warehouse.select(`SELECT 1 ${from} LIMIT 0`, parameters).catch((error) => {
      throw error instanceof WeirError ? new UsageError(`--where: ${messageOf(error)}`) : error;
    });

  return { columns, from, parameters };
}

/** Copies the selected rows aside for as long as `use` takes, so that counts and files agree while a crawl goes on. */
export async function withSnapshot<Result>(
  warehouse: Warehouse,
  selection: Selection,
  use: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const { columns, from, parameters } = await querySelecting(warehouse, selection);
  const names = columns.map(({ name }) => `\`${name}\``).join(', ');
  await dropAbandoned(warehouse).catch(explainMissingRight);
  const newName = () => PREFIX + randomBytes(8).toString('hex');
  const table = newName();
  const tables = [table];
  async function addTable(definition: string): Promise<string> {
    const added = newName();
    tables.push(added);
    await warehouse.select(`CREATE TABLE ${added} ${definition} ENGINE = MergeTree ORDER BY _row`);
    return added;
  }
  try {
    await warehouse
      .select(
        `CREATE TABLE ${table} ENGINE = MergeTree ORDER BY _row SETTINGS ${WITHOUT_MERGES}
        AS SELECT ${names}, rowNumberInAllBlocks() AS _row, byteSize(${names}) AS _bytes
        FROM (SELECT * ${from}) SETTINGS ${IN_SMALL_BLOCKS}`,
        parameters,
      )
      .catch(explainMissingRight);
    return await use({ table, columns, addTable });
  } finally {
    for (const name of tables) await warehouse.select(`DROP TABLE IF EXISTS ${name} SYNC`).catch(() => {});
  }
}
