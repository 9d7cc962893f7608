import type { Delivery } from '../../backends/bus.ts';
import { needsAnotherWorker, type RecordBus } from '../../backends/record-bus.ts';
import type { Topic } from '../../schemas/topic.ts';
import { messageOf } from '../../support/errors.ts';

export interface Decoded {
  values: unknown[];
  offsets: number[];
  malformed: { bytes: Buffer; cause: string }[];
}

export async function decodeDelivery(
  records: RecordBus,
  topic: Topic<unknown>,
  { messages, offsets }: Delivery,
): Promise<Decoded> {
  const decoded: Decoded = { values: [], offsets: [], malformed: [] };
  for (const [index, { value: bytes }] of messages.entries()) {
    if (bytes === null) continue;
    try {
      const value = records.decode(topic, bytes);
      decoded.values.push(value instanceof Promise ? await value : value);
      decoded.offsets.push(offsets[index] as number);
    } catch (error) {
      // A sound record waits for a worker that can read it. But anyone may write to a public topic, so nothing on one
      // can be allowed to stop the stage.
      if (needsAnotherWorker(error) && !topic.fromText) throw error;
      decoded.malformed.push({ bytes, cause: messageOf(error) });
    }
  }
  return decoded;
}
