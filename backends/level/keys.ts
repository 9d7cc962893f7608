import { ORDER_BYTES, writeOrder } from '../queue-key.ts';

/** The first byte of each key. The bus has `b`. */
export const KIND = {
  claim: 'c',
  document: 'd',
  epoch: 'e',
  share: 'g',
  counter: 'k',
  meta: 'm',
  note: 'n',
  passage: 'p',
  entry: 'q',
  seen: 's',
  copy: 'w',
  queueSize: 'z',
} as const;

type Kind = (typeof KIND)[keyof typeof KIND];

const HEAD_BYTES = 5;

/** A kind, a partition, a name, and `spareBytes` for the caller to fill. */
export function keyOf(kind: Kind, partition: number, name = '', spareBytes = 0): Buffer {
  const key = Buffer.allocUnsafe(HEAD_BYTES + Buffer.byteLength(name) + spareBytes);
  key[0] = kind.charCodeAt(0);
  key.writeUInt32BE(partition, 1);
  key.write(name, HEAD_BYTES);
  return key;
}

export const parseKey = (key: Buffer) => ({ partition: key.readUInt32BE(1), name: key.toString('utf8', HEAD_BYTES) });

export const rangeOf = (kind: Kind) => ({ gte: Buffer.from(kind), lt: Buffer.of(kind.charCodeAt(0) + 1) });

export const partitionRange = (kind: Kind, partition: number) => ({
  gte: keyOf(kind, partition),
  lt: keyOf(kind, partition + 1),
});

export function fingerprintKey(kind: Kind, partition: number, name: string, fingerprint: bigint): Buffer {
  const key = keyOf(kind, partition, name, 8);
  key.writeBigInt64BE(fingerprint, key.length - 8);
  return key;
}

export function entryKey(partition: number, queue: string, order: number): Buffer {
  const key = keyOf(KIND.entry, partition, `${queue} `, ORDER_BYTES);
  writeOrder(key, order, key.length - ORDER_BYTES);
  return key;
}

/** Sorts after a queue's entries. It is stored, so that a scan stops there and not past the next queue's tombstones. */
export const queueEndKey = (partition: number, queue: string): Buffer => entryKey(partition, queue, 2 ** 53);
