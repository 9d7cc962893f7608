import { messageOf } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import type { Message } from '../bus.ts';
import type { Cluster } from './cluster.ts';
import { type Cursor, fetchFrom } from './fetch.ts';
import { offsetsAt } from './offsets.ts';
import { Reader } from './reader.ts';

interface Follower extends Cursor {
  onMessages(messages: Message[]): void;
}

/** Reads compacted topics, outside any group. */
export class Tables {
  readonly #cluster: Cluster;
  readonly #log: Log;
  /** One serves all tables. Only a second follower of the same table needs another. */
  readonly #readers: Reader<Follower>[] = [];

  constructor(cluster: Cluster, log: Log) {
    this.#cluster = cluster;
    this.#log = log;
  }

  /** The latest message of each key, and the offset where changes to that begin. */
  read(topic: string): Promise<{ messages: Message[]; next: number }> {
    const cluster = this.#cluster;
    return cluster.waitOut(`serve ${topic}`, async () => {
      const cursor = { topic, partition: 0, next: 0 };
      const [[start], [end], leaders] = await Promise.all([
        offsetsAt(cluster, 'start', [cursor]),
        offsetsAt(cluster, 'end', [cursor]),
        cluster.byLeader([cursor]),
      ]);
      cursor.next = start?.offset ?? 0;
      const latest = new Map<string | null, Message>();
      for (const [leader] of leaders) {
        while (cursor.next < (end?.offset ?? 0)) {
          const [fetched] = await fetchFrom(cluster.queries, leader, [cursor], 100);
          for (const message of fetched?.messages ?? []) latest.set(message.key, message);
          cursor.next = fetched?.next ?? cursor.next;
        }
      }
      return { messages: [...latest.values()].filter(({ value }) => value !== null), next: cursor.next };
    });
  }

  async follow(topic: string, onMessages: Follower['onMessages']): Promise<() => Promise<void>> {
    const { messages, next } = await this.read(topic);
    if (messages.length > 0) onMessages(messages);
    const follower = { topic, partition: 0, next, onMessages };
    const reader =
      this.#readers.find(({ cursors }) => cursors.every((other) => other.topic !== topic)) ?? this.#addReader();
    reader.follow([...reader.cursors, follower]);
    return async () => reader.follow(reader.cursors.filter((other) => other !== follower));
  }

  close(): void {
    for (const reader of this.#readers) reader.follow([]);
  }

  #addReader(): Reader<Follower> {
    const reader = new Reader<Follower>(this.#cluster, {
      onFetched: ({ cursor, messages }) => tellFollower(cursor.onMessages, messages, this.#log),
      onFailure: (error) =>
        this.#log.error(`Tables are no longer followed, so restart this worker: ${messageOf(error)}`),
    });
    this.#readers.push(reader);
    return reader;
  }
}

/** One follower's failure must not cut the others off. */
function tellFollower(onMessages: Follower['onMessages'], messages: Message[], log: Log): void {
  try {
    if (messages.length > 0) onMessages(messages);
  } catch (error) {
    log.error(`A change to a table was not applied: ${messageOf(error)}`);
  }
}
