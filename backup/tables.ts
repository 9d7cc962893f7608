import type { Warehouse } from '../backends/warehouse.ts';
import { migrations } from '../schemas/migrations.ts';
import type { Block } from './blocks.ts';

/** ClickHouse makes a part of each insert, and a restore inserts a block at a time. */
const BLOCK_BYTES = 4 * 1024 * 1024;
const LINE_FEED = 10;

/** What has spilled to these is saved with the frontier and the claims. */
const SPILL_TABLE = /^(frontier_chunks|spilled_)/;
/** An export's own copy of its rows, and the list of migrations, which each warehouse keeps for itself. */
const PASSING_TABLE = /^(_export_|schema_migrations$)/;

export const latestMigration = Math.max(...migrations.map(({ version }) => version));

const created = migrations.flatMap(({ statements }) =>
  statements.flatMap((statement) => /^CREATE TABLE IF NOT EXISTS (\w+)/.exec(statement)?.[1] ?? []),
);

export interface StoredTable {
  name: string;
  engine: string;
}

/** The tables that a backup saves, and the names of any that the user has added. */
export async function listTables(warehouse: Warehouse): Promise<{ own: StoredTable[]; foreign: string[] }> {
  const all = await warehouse.select<StoredTable>(
    "SELECT name, engine FROM system.tables WHERE database = currentDatabase() AND engine NOT LIKE '%View' ORDER BY name",
  );
  const lasting = all.filter(({ name }) => !SPILL_TABLE.test(name) && !PASSING_TABLE.test(name));
  return {
    own: lasting.filter(({ name }) => created.includes(name)),
    foreign: lasting.map(({ name }) => name).filter((name) => !created.includes(name)),
  };
}

function blockOf(table: string, json_lines: Buffer): Block {
  let count = 0;
  for (let at = json_lines.indexOf(LINE_FEED); at >= 0; at = json_lines.indexOf(LINE_FEED, at + 1)) count++;
  return { kind: 'rows', table, count, json_lines };
}

/** Rows go by their columns' names, so a later Weir's tables can take them. */
export async function* dumpTable(warehouse: Warehouse, { name, engine }: StoredTable): AsyncGenerator<Block> {
  // Some tables replace rows by their order of arrival, which a restore could not keep.
  const sql = `SELECT * FROM ${name}${engine.includes('Replacing') ? ' FINAL' : ''}`;
  let [held, size]: [Buffer[], number] = [[], 0];
  for await (const chunk of warehouse.stream(sql, 'JSONEachRow')) {
    const end = size + chunk.length >= BLOCK_BYTES ? chunk.lastIndexOf(LINE_FEED) + 1 : 0;
    if (end > 0) {
      yield blockOf(name, Buffer.concat([...held, chunk.subarray(0, end)]));
      [held, size] = [[], 0];
    }
    held.push(chunk.subarray(end));
    size += chunk.length - end;
  }
  if (size > 0) yield blockOf(name, Buffer.concat(held));
}

export const rowsIn = (jsonLines: Buffer): object[] =>
  String(jsonLines)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
