import type { OutgoingMessage } from '../backends/bus.ts';
import { openCodec } from '../backends/codec.ts';
import { needsAnotherWorker, RecordBus } from '../backends/record-bus.ts';
import { allTopics } from '../schemas/topics.ts';
import type { Stores } from './stores.ts';

type Reframe = (messages: OutgoingMessage[]) => Promise<OutgoingMessage[]>;

async function reframed(message: OutgoingMessage, from: RecordBus, to: RecordBus): Promise<OutgoingMessage> {
  const topic = allTopics.find(({ name }) => name === message.topic);
  if (!topic || message.value === null) return message;
  try {
    const value = await from.decode(topic, message.value);
    return { ...message, value: to.encode({ topic, key: message.key ?? '', value }).value };
  } catch (error) {
    if (needsAnotherWorker(error) && !topic.fromText) throw error;
    // Its reader will make a dead letter of it, as it would have.
    return message;
  }
}

/** A schema's id means nothing to another registry, so a backup holds records as Weir writes them with none. */
export async function reframing({ bus, codec, records }: Stores): Promise<{ forBackup: Reframe; forBus: Reframe }> {
  const plain = new RecordBus(bus, await openCodec({ namespace: '' }));
  const between =
    (from: RecordBus, to: RecordBus, isNeeded: (message: OutgoingMessage) => boolean): Reframe =>
    (messages) =>
      Promise.all(messages.map((message) => (isNeeded(message) ? reframed(message, from, to) : message)));
  return {
    // Confluent's framing starts with a zero.
    forBackup: between(records, plain, ({ value }) => value?.[0] === 0),
    forBus: between(plain, records, () => codec.hasRegistry),
  };
}
