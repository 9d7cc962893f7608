/**
 * Kafka's record batch, version 2 (https://kafka.apache.org/documentation/#recordbatch). kafkajs's own codec costs
 * several times as much, and hides the empty batches of a compacted topic, which a reader has to step over.
 */
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { crc32c } from '@node-rs/crc32';
import type { Delivery, Message } from '../bus.ts';
import { snappy } from './kafkajs.ts';

/** Where each field of the header starts. */
const AT = {
  baseOffset: 0,
  length: 8,
  leaderEpoch: 12,
  magic: 16,
  crc: 17,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
};
const MAGIC = 2;
const COMPRESSION_BITS = 0x07;
const TRANSACTIONAL_BIT = 0x10;
const CONTROL_BIT = 0x20;

/** By the code in a batch's attributes. Weir's own batches are not compressed, so these load on first use. */
const DECOMPRESSORS: ((bytes: Buffer) => Promise<Uint8Array>)[] = [
  async (bytes) => bytes,
  promisify(gunzip),
  (bytes) => snappy().decompress(bytes),
  async (bytes) => (await import('lz4-napi')).decompressFrame(bytes),
  async (bytes) => (await import('fzstd')).decompress(bytes),
];

const zigzag = (value: number) => ((value << 1) ^ (value >> 31)) >>> 0;
const varintBytes = (value: number) => Math.ceil((32 - Math.clz32(zigzag(value) | 1)) / 7);
const fieldBytes = (length: number) => varintBytes(length) + Math.max(length, 0);

function writeVarint(bytes: Buffer, value: number, start: number): number {
  let at = start;
  let rest = zigzag(value);
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = (rest & 0x7f) | 0x80;
  bytes[at] = rest;
  return at + 1;
}

/** No less than a message weighs in a batch. */
export const weightOf = ({ key, value }: Message): number => 24 + 3 * (key?.length ?? 0) + (value?.length ?? 0);

export function encodeBatch(messages: readonly Message[], nowMs: number): Buffer {
  const space = Buffer.allocUnsafe(messages.reduce((sum, message) => sum + weightOf(message), AT.records));
  let at = AT.records;
  messages.forEach(({ key, value }, index) => {
    const keyBytes = key === null ? -1 : Buffer.byteLength(key);
    const valueBytes = value?.length ?? -1;
    at = writeVarint(space, 3 + varintBytes(index) + fieldBytes(keyBytes) + fieldBytes(valueBytes), at);
    space[at++] = 0; // attributes
    space[at++] = 0; // time since the batch's first record
    at = writeVarint(space, index, at);
    at = writeVarint(space, keyBytes, at);
    if (key) at += space.write(key, at);
    at = writeVarint(space, valueBytes, at);
    if (value) at += value.copy(space, at);
    space[at++] = 0; // headers
  });
  const batch = space.subarray(0, at).fill(0, 0, AT.records);
  batch.writeInt32BE(batch.length - AT.leaderEpoch, AT.length);
  batch.writeInt32BE(-1, AT.leaderEpoch);
  batch.writeInt8(MAGIC, AT.magic);
  batch.writeInt32BE(messages.length - 1, AT.lastOffsetDelta);
  batch.writeBigInt64BE(BigInt(nowMs), AT.firstTimestamp);
  batch.writeBigInt64BE(BigInt(nowMs), AT.maxTimestamp);
  batch.fill(0xff, AT.producerId, AT.count); // -1 for no producer id, epoch or sequence
  batch.writeInt32BE(messages.length, AT.count);
  batch.writeUInt32BE(crc32c(batch.subarray(AT.attributes)), AT.crc);
  return batch;
}

type Records = Pick<Delivery, 'messages' | 'offsets'>;

async function readRecords(batch: Buffer, base: number, from: number, into: Records): Promise<void> {
  const decompress = DECOMPRESSORS[batch.readInt16BE(AT.attributes) & COMPRESSION_BITS];
  if (!decompress) throw new Error('a batch has an unknown compression');
  const plain = await decompress(batch.subarray(AT.records));
  const bytes = Buffer.from(plain.buffer, plain.byteOffset, plain.length);
  let at = 0;
  const readVarint = () => {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte > 0x7f; shift += 7) {
      byte = bytes.readUInt8(at++);
      value |= (byte & 0x7f) << shift;
    }
    return (value >>> 1) ^ -(value & 1);
  };
  while (at < bytes.length) {
    const end = readVarint() + at;
    at++; // attributes
    readVarint(); // time
    const offset = base + readVarint();
    if (offset >= from) {
      const keyBytes = readVarint();
      const key = keyBytes < 0 ? null : bytes.toString('utf8', at, at + keyBytes);
      at += Math.max(keyBytes, 0);
      const valueBytes = readVarint();
      into.offsets.push(offset);
      into.messages.push({ key, value: valueBytes < 0 ? null : bytes.subarray(at, at + valueBytes) });
    }
    at = end;
  }
}

export interface AbortedTransaction {
  producerId: number;
  firstOffset: number;
}

/** The messages from offset `from` on, and the offset to fetch next. A last batch that was cut short is left. */
export async function decodeBatches(
  bytes: Buffer,
  from: number,
  aborted: readonly AbortedTransaction[] = [],
): Promise<Records & { next: number }> {
  const records: Records = { messages: [], offsets: [] };
  let next = from;
  let unended = aborted;
  for (let rest = bytes; rest.length > AT.magic; ) {
    if (rest[AT.magic] !== MAGIC) throw new Error('the records are in a format from before Kafka 0.11');
    const batchBytes = AT.leaderEpoch + rest.readInt32BE(AT.length);
    if (batchBytes > rest.length) break;
    const batch = rest.subarray(0, batchBytes);
    rest = rest.subarray(batchBytes);
    if (crc32c(batch.subarray(AT.attributes)) !== batch.readUInt32BE(AT.crc)) throw new Error('a checksum is wrong');

    const base = Number(batch.readBigInt64BE(AT.baseOffset));
    const attributes = batch.readInt16BE(AT.attributes);
    const producer = attributes & TRANSACTIONAL_BIT ? Number(batch.readBigInt64BE(AT.producerId)) : undefined;
    const isOfBatch = ({ producerId, firstOffset }: AbortedTransaction) =>
      producerId === producer && firstOffset <= base;
    if (attributes & CONTROL_BIT) unended = unended.filter((transaction) => !isOfBatch(transaction));
    else if (batch.readInt32BE(AT.count) > 0 && !unended.some(isOfBatch)) await readRecords(batch, base, from, records);
    next = Math.max(next, base + batch.readInt32BE(AT.lastOffsetDelta) + 1);
  }
  return { ...records, next };
}
