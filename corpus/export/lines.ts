import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { Warehouse } from '../../backends/warehouse.ts';
import { formatOf, OUTPUT_SETTINGS, outputOf } from './formats.ts';
import { type Exported, manifestOf } from './manifest.ts';
import { querySelecting, type Selection } from './snapshot.ts';

const LINE_FEED = 10;

/** Writes rows as JSON Lines to a stream, which stays open. One query gives them all, so they need no snapshot. */
export async function exportLines(warehouse: Warehouse, to: Writable, selection: Selection): Promise<Exported> {
  const startedAt = new Date();
  const { columns, from, parameters } = await querySelecting(warehouse, selection);
  const { cells, format } = outputOf(columns, selection.table, formatOf('.jsonl'));
  let rows = 0;
  async function* counting(chunks: AsyncIterable<Buffer>) {
    for await (const chunk of chunks) {
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) rows++;
      yield chunk;
    }
  }
  const sql = `SELECT ${cells} FROM (SELECT * ${from}) SETTINGS ${OUTPUT_SETTINGS}`;
  await pipeline(counting(warehouse.stream(sql, format, parameters)), to, { end: false });
  return { ...manifestOf(selection, startedAt, []), rows };
}
