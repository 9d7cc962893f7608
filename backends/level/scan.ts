import type { IteratorOptions } from 'classic-level';
import type { Database } from './database.ts';

/** More than the 64 MB of new outside memory at which V8 starts a full collection. */
const COLLECT_AT_BYTES = 96 * 1024 * 1024;
const ITERATOR_BYTES = 2048;

let uncollectedBytes = 0;

/**
 * Reads a range, and keeps the memory of past reads bounded. A closed iterator keeps a native copy of its rows until
 * V8's next full collection. classic-level does not report those bytes, so V8 sees no reason to collect, and walking
 * long queues would hold gigabytes. So they are counted here, and an `ArrayBuffer` of their size prompts a collection.
 * Nothing writes to that buffer, so it takes no memory itself.
 */
export async function scan(
  db: Database,
  range: { gte: Buffer; lt: Buffer; limit: number },
): Promise<[Buffer, Buffer][]> {
  const rows = await db.iterator(range).all();
  uncollectedBytes += rows.reduce((sum, [key, value]) => sum + key.length + value.length, ITERATOR_BYTES);
  if (uncollectedBytes >= COLLECT_AT_BYTES) promptCollection();
  return rows;
}

/** See `scan` for how this works. */
export function promptCollection(): void {
  uncollectedBytes = 0;
  void new ArrayBuffer(COLLECT_AT_BYTES);
}

const BATCH_ROWS = 5_000;
const BATCH_BYTES = 1024 * 1024;

/** Reads a range of any size, as it stood at the first batch, or in `range.snapshot`. */
export async function* scanInBatches(
  db: Database,
  range: IteratorOptions<Buffer, Buffer>,
): AsyncGenerator<[Buffer, Buffer][]> {
  const iterator = db.iterator({ ...range, highWaterMarkBytes: BATCH_BYTES });
  try {
    for (let rows = await iterator.nextv(BATCH_ROWS); rows.length > 0; rows = await iterator.nextv(BATCH_ROWS))
      yield rows;
  } finally {
    await iterator.close();
  }
}
