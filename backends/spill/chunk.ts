import { randomUUID } from 'node:crypto';
import type { Entry, QueueName } from '../frontier.ts';
import { ORDER_BYTES, queueKey, readOrder, writeOrder } from '../queue-key.ts';

/** Consecutive entries of one queue, kept in the warehouse. A chunk is written once, and read back whole. */
export interface Chunk {
  id: string;
  entries: Entry[];
  /** Stands for the chunk in the hot frontier, at the order of its first entry. With no marker, a chunk is garbage. */
  marker: Entry;
}

/** Starts the names of the groups, notes and counters that keep track of chunks. */
export const SPILL = 'spill/';

/** The other groups are ordered by due time, and stay hot. */
export const canSpill = ({ group }: QueueName): boolean => group.startsWith('ready/');

export const markersOf = ({ group, origin }: QueueName): QueueName => ({ group: SPILL + group, origin });

/** The queue whose chunks these markers stand for. */
export const queueOf = ({ group, origin }: QueueName): QueueName => ({ group: group.slice(SPILL.length), origin });

/** The note that holds how many of a queue's entries are in chunks. */
export const coldSizeNote = (queue: QueueName): string => SPILL + queueKey(queue);

export const chunkIdOf = (marker: Entry): string => marker.payload.toString();

export function cutIntoChunks(entries: Entry[], chunkSize: number): Chunk[] {
  return entries.flatMap((first, index) => {
    if (index % chunkSize !== 0) return [];
    const id = randomUUID();
    const marker = { ...markersOf(first), order: first.order, payload: Buffer.from(id) };
    return { id, entries: entries.slice(index, index + chunkSize), marker };
  });
}

const HEAD_BYTES = ORDER_BYTES + 4;

/** Each entry's order, length and payload, one byte a character: that passes through JSON, and compresses well. */
export function packEntries(entries: Entry[]): string {
  const bytes = Buffer.allocUnsafe(entries.reduce((sum, { payload }) => sum + HEAD_BYTES + payload.length, 0));
  let at = 0;
  for (const { order, payload } of entries) {
    writeOrder(bytes, order, at);
    bytes.writeUInt32BE(payload.length, at + ORDER_BYTES);
    at += HEAD_BYTES + payload.copy(bytes, at + HEAD_BYTES);
  }
  return bytes.toString('latin1');
}

export function unpackEntries({ group, origin }: QueueName, packed: string): Entry[] {
  const bytes = Buffer.from(packed, 'latin1');
  const entries: Entry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = at + HEAD_BYTES + bytes.readUInt32BE(at + ORDER_BYTES);
    entries.push({ group, origin, order: readOrder(bytes, at), payload: bytes.subarray(at + HEAD_BYTES, end) });
    at = end;
  }
  return entries;
}
