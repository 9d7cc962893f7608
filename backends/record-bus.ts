import { Subject } from 'rxjs';
import type { Topic, Write } from '../schemas/topic.ts';
import type { Bus, Message, OutgoingMessage } from './bus.ts';
import type { Codec } from './codec.ts';

/** The first bytes of the Confluent framing and of Weir's own. Neither starts a URL or JSON. */
const isAvro = (bytes: Buffer) => bytes[0] === 0 || bytes[0] === 0xc7;

/** The bus in terms of typed records. */
export class RecordBus {
  readonly bus: Bus;
  /** Each record that this process sends, for metrics and alerts. */
  readonly written$ = new Subject<Write>();
  readonly #codec: Codec;

  constructor(bus: Bus, codec: Codec) {
    this.bus = bus;
    this.#codec = codec;
  }

  encode(record: Write): OutgoingMessage {
    const { topic, key, value } = record;
    this.written$.next(record);
    if (value === null) return { topic: topic.name, key, value };
    const asJson = topic.fromText && !this.#codec.hasRegistry;
    return {
      topic: topic.name,
      key,
      value: asJson ? Buffer.from(JSON.stringify(value)) : this.#codec.encode(topic, value),
    };
  }

  /** A promise only when a writer's schema has to be fetched. */
  decode<Value>(topic: Topic<Value>, bytes: Buffer): Value | Promise<Value> {
    if (!topic.fromText || isAvro(bytes)) return this.#codec.decode(topic, bytes);
    return topic.fromText(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  }

  publish(writes: Write[]): Promise<void> {
    return this.bus.publish(writes.map((record) => this.encode(record)));
  }

  async readTable<Value>(topic: Topic<Value>): Promise<Value[]> {
    const messages = await this.bus.readTable(topic.name);
    return Promise.all(messages.flatMap(({ value }) => (value ? [this.decode(topic, value)] : [])));
  }

  /** Calls `onChange` for each row, then for each change, with null for a deletion. Resolves once caught up. */
  async followTable<Value>(
    topic: Topic<Value>,
    onChange: (key: string, value: Value | null) => void,
    onUnreadable: (key: string, error: unknown) => void,
  ): Promise<() => Promise<void>> {
    const apply = async (messages: Message[]) => {
      for (const { key, value } of messages) {
        if (key === null) continue;
        try {
          onChange(key, value && (await this.decode(topic, value)));
        } catch (error) {
          onUnreadable(key, error);
        }
      }
    };
    let applied = Promise.resolve();
    const stop = await this.bus.followTable(topic.name, (messages) => {
      applied = applied.then(() => apply(messages));
    });
    await applied;
    return stop;
  }
}
