import { messageOf, WeirError } from '../../support/errors.ts';
import type { Message } from '../bus.ts';
import type { Address, Channel } from './channel.ts';
import { byTopic, findPartition, type TopicPartition } from './cluster.ts';
import { Decoder, errorOfCode, fetchRequest, typeOf } from './kafkajs.ts';
import { decodeBatches } from './record-batch.ts';
import { versionOf } from './versions.ts';

export interface Cursor extends TopicPartition {
  /** The offset to read next. */
  next: number;
}

export interface Fetched<Of extends Cursor> {
  cursor: Of;
  messages: Message[];
  offsets: number[];
  /** Where the cursor stands after these messages. It can move with none, past a transaction's marker. */
  next: number;
  hasMore: boolean;
}

/** The cursor points outside what the partition holds. */
export class OutOfRange extends Error {
  readonly cursor: Cursor;

  constructor(cursor: Cursor) {
    super(`Partition ${cursor.partition} of ${cursor.topic} has no offset ${cursor.next}.`);
    this.cursor = cursor;
  }
}

/** Kafka passes these limits for a single batch that is larger. */
const PARTITION_BYTES = 1024 * 1024;
const RESPONSE_BYTES = 4 * PARTITION_BYTES;

/** A Fetch response, with the records left as bytes. */
async function decodeResponse(bytes: Buffer, version: number) {
  const decoder = new Decoder(bytes);
  const readOffset = () => Number(decoder.readInt64());
  const readPartition = (topic: string) => ({
    topic,
    partition: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    highWatermark: readOffset(),
    lastStableOffset: readOffset(),
    logStartOffset: version >= 5 && readOffset(),
    aborted: decoder.readArray(() => ({ producerId: readOffset(), firstOffset: readOffset() })),
    preferredReplica: version >= 11 && decoder.readInt32(),
    records: decoder.readBytes(),
  });
  const readTopic = () => {
    const topic = decoder.readString();
    return decoder.readArray(() => readPartition(topic));
  };
  return {
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: version >= 7 ? decoder.readInt16() : 0,
    sessionId: version >= 7 && decoder.readInt32(),
    partitions: decoder.readArray(readTopic).flat(),
  };
}

/** What has been committed past the cursors, which do not move. Waits up to `maxWaitMs` for there to be any. */
export async function fetchFrom<Of extends Cursor>(
  channel: Channel,
  leader: Address,
  cursors: readonly Of[],
  maxWaitMs: number,
): Promise<Fetched<Of>[]> {
  const topics = byTopic(cursors, ({ partition, next }) => ({
    partition,
    fetchOffset: next,
    maxBytes: PARTITION_BYTES,
  }));
  const fields = { maxWaitTime: maxWaitMs, minBytes: 1, maxBytes: RESPONSE_BYTES, topics };
  const response = await channel.call(leader, (broker) => {
    const version = versionOf(broker, 'Fetch');
    return broker.connectionPool.send({
      request: fetchRequest(version, fields),
      response: { decode: (bytes) => decodeResponse(bytes, version), parse: (decoded) => decoded },
    });
  });
  if (response.errorCode !== 0) throw errorOfCode(response.errorCode);

  const fetched: Fetched<Of>[] = [];
  for (const part of response.partitions) {
    const cursor = findPartition(cursors, part);
    if (!cursor) continue;
    if (part.errorCode !== 0) {
      const error = errorOfCode(part.errorCode);
      throw typeOf(error) === 'OFFSET_OUT_OF_RANGE' ? new OutOfRange(cursor) : error;
    }
    if (!part.records?.length) continue;
    const decoded = await decodeBatches(part.records, cursor.next, part.aborted).catch((error) => {
      const place = `partition ${cursor.partition} of ${cursor.topic} from offset ${cursor.next}`;
      throw new WeirError(`Cannot read ${place}: ${messageOf(error)}.`);
    });
    if (decoded.next > cursor.next) fetched.push({ cursor, ...decoded, hasMore: decoded.next < part.lastStableOffset });
  }
  return fetched;
}
