import type { Changes, Entry } from '../frontier.ts';
import { ORDER_BYTES, parseQueueKey, readOrder } from '../queue-key.ts';
import type { Database } from './database.ts';
import { KIND, type keyOf, parseKey, partitionRange } from './keys.ts';
import { promptCollection, scanInBatches } from './scan.ts';

type Row = [key: Buffer, value: Buffer];

const byName = <Value>(rows: Row[], read: (value: Buffer) => Value) =>
  Object.fromEntries(rows.map(([key, value]) => [parseKey(key).name, read(value)]));

function entryIn([key, payload]: Row): Entry[] {
  const orderAt = key.length - ORDER_BYTES;
  const order = readOrder(key, orderAt);
  // The key that marks a queue's end has an order past the safe integers. A space stands before each order.
  if (!Number.isSafeInteger(order)) return [];
  return [{ ...parseQueueKey(parseKey(key.subarray(0, orderAt - 1)).name), order, payload }];
}

/** Reads one snapshot, so the partition is given as it was at one instant. */
export async function* dumpPartition(db: Database, partition: number): AsyncGenerator<Changes> {
  const snapshot = db.snapshot();
  const rowsOf = (kind: Parameters<typeof keyOf>[0]) =>
    scanInBatches(db, { ...partitionRange(kind, partition), snapshot });
  try {
    for await (const rows of rowsOf(KIND.counter)) yield { counts: byName(rows, (value) => value.readDoubleBE()) };
    for await (const rows of rowsOf(KIND.note)) yield { notes: byName(rows, String) };
    for await (const rows of rowsOf(KIND.seen)) yield { seen: rows.map(([key]) => key.readBigInt64BE(key.length - 8)) };
    for await (const rows of rowsOf(KIND.entry)) yield { put: rows.flatMap(entryIn) };
  } finally {
    await snapshot.close();
    // A backup waits for the warehouse next, and would hold these rows' garbage all that time.
    promptCollection();
  }
}
