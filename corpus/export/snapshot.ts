import { randomBytes } from 'node:crypto';
import type { Warehouse } from '../../backends/warehouse.ts';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import type { Column } from './formats.ts';

const PREFIX = '_export_';
/** Rows hold pages of text, and the defaults would gather a million of them before writing any. */
const IN_SMALL_BLOCKS =
  'max_block_size = 1024, min_insert_block_size_bytes = 33554432, max_threads = 2, max_insert_threads = 1';

export interface Selection {
  table: string;
  job?: string;
  since?: Date;
  /** A condition in SQL. */
  where?: string;
  shardSize?: { rows: number } | { bytes: number };
}

export interface Snapshot {
  /** A table of the selected rows, each with its `_shard`. */
  table: string;
  columns: Column[];
  /** With no rows there is one empty shard, so that a file is still written. */
  shards: { shard: number; rows: number }[];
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

function shardOf({ shardSize }: Selection, names: string): string {
  if (!shardSize) return '0';
  const [weight, most] = 'rows' in shardSize ? ['1', shardSize.rows] : [`byteSize(${names})`, shardSize.bytes];
  return `intDiv(sum(${weight}) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), ${most})`;
}

/** An export that was killed leaves its table behind. */
async function dropAbandoned(warehouse: Warehouse): Promise<void> {
  const abandoned = await warehouse.select<{ name: string }>(
    `SELECT name FROM system.tables WHERE database = currentDatabase() AND match(name, '^${PREFIX}[0-9a-f]+$')
      AND metadata_modification_time < now() - INTERVAL 1 DAY`,
  );
  for (const { name } of abandoned) await warehouse.select(`DROP TABLE IF EXISTS ${name} SYNC`);
}

/** Copies the selected rows aside for as long as `use` takes, so that counts and files agree while a crawl goes on. */
export async function withSnapshot<Result>(
  warehouse: Warehouse,
  selection: Selection,
  use: (snapshot: Snapshot) => Promise<Result>,
): Promise<Result> {
  const columns = (await columnsOf(warehouse, selection.table)).filter(({ name }) => name !== 'stored_at');
  const names = columns.map(({ name }) => `\`${name}\``).join(', ');
  const from = `FROM \`${selection.table}\` WHERE ${conditionOf(selection, columns)}`;
  const parameters = { job: selection.job ?? '', since: selection.since?.getTime() ?? 0 };
  if (selection.where)
    await warehouse.select(`SELECT 1 ${from} LIMIT 0`, parameters).catch((error) => {
      throw error instanceof WeirError ? new UsageError(`--where: ${messageOf(error)}`) : error;
    });

  await dropAbandoned(warehouse);
  const table = PREFIX + randomBytes(8).toString('hex');
  try {
    await warehouse.select(
      `CREATE TABLE ${table} ENGINE = MergeTree ORDER BY _shard
        AS SELECT ${names}, toUInt64(${shardOf(selection, names)}) AS _shard ${from} SETTINGS ${IN_SMALL_BLOCKS}`,
      parameters,
    );
    const shards = await warehouse.select<Snapshot['shards'][number]>(
      `SELECT _shard AS shard, count() AS rows FROM ${table} GROUP BY shard ORDER BY shard`,
    );
    return await use({ table, columns, shards: shards.length > 0 ? shards : [{ shard: 0, rows: 0 }] });
  } finally {
    await warehouse.select(`DROP TABLE IF EXISTS ${table} SYNC`).catch(() => {});
  }
}
