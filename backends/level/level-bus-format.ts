import type { Message } from '../bus.ts';

/** A place in a log. Chunks are numbered without gaps, so they are read and deleted by key, with no scan. */
export interface Mark {
  chunk: number;
  /** The number of messages before that chunk. */
  offset: number;
}

const NUMBER_BYTES = 6;
const MARK_BYTES = 2 * NUMBER_BYTES;

/** All of the bus's keys begin with "b", in a database that it shares. */
const keyOf = (kind: string, topic: string, rest = '') => Buffer.from(`b${kind}${topic}\0${rest}`);

export const keys = {
  /** One topic's part of one publish, or a piece of that. */
  chunk: (topic: string, chunk: number) => keyOf('l', topic, chunk.toString(16).padStart(2 * NUMBER_BYTES, '0')),
  /** The mark up to which a log has been trimmed. */
  start: (topic: string) => keyOf('s', topic),
  /** The mark that a group has committed. */
  commit: (topic: string, group = '') => keyOf('c', topic, group),
  /** A table's latest value for a key. */
  row: (topic: string, key = '') => keyOf('t', topic, key),
};

/** No UTF-8 text holds the byte 0xFF. */
export const under = (prefix: Buffer) => ({ gte: prefix, lt: Buffer.concat([prefix, Buffer.of(0xff)]) });

export function encodeMark({ chunk, offset }: Mark, into = Buffer.allocUnsafe(MARK_BYTES)): Buffer {
  into.writeUIntBE(chunk, 0, NUMBER_BYTES);
  into.writeUIntBE(offset, NUMBER_BYTES, NUMBER_BYTES);
  return into;
}

/** Also reads the head of a chunk, which is the mark of its end. */
export const decodeMark = (bytes: Buffer): Mark => ({
  chunk: bytes.readUIntBE(0, NUMBER_BYTES),
  offset: bytes.readUIntBE(NUMBER_BYTES, NUMBER_BYTES),
});

/** The end's mark, then for each message the lengths of its key and value (-1 for null), the key and the value. */
export function encodeChunk(end: Mark, messages: readonly Message[]): Buffer {
  const bytesOf = ({ key, value }: Message) => 8 + Buffer.byteLength(key ?? '') + (value?.length ?? 0);
  const chunk = encodeMark(end, Buffer.allocUnsafe(messages.reduce((sum, each) => sum + bytesOf(each), MARK_BYTES)));
  let at = MARK_BYTES;
  for (const { key, value } of messages) {
    const keyBytes = chunk.write(key ?? '', at + 8);
    chunk.writeInt32BE(key === null ? -1 : keyBytes, at);
    chunk.writeInt32BE(value?.length ?? -1, at + 4);
    at += 8 + keyBytes;
    at += value?.copy(chunk, at) ?? 0;
  }
  return chunk;
}

export function decodeChunk(chunk: Buffer, into: Message[]): void {
  for (let at = MARK_BYTES; at < chunk.length; ) {
    const keyBytes = chunk.readInt32BE(at);
    const valueBytes = chunk.readInt32BE(at + 4);
    const valueAt = at + 8 + Math.max(keyBytes, 0);
    const key = keyBytes < 0 ? null : chunk.toString('utf8', at + 8, valueAt);
    at = valueAt + Math.max(valueBytes, 0);
    into.push({ key, value: valueBytes < 0 ? null : chunk.subarray(valueAt, at) });
  }
}
