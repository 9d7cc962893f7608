import { memoryBudgetOf } from '../../control/budget.ts';
import type { WeirError } from '../../support/errors.ts';
import type { Bus, Consumer, Message, OutgoingMessage, Position, ReadLog, Subscription, TopicSpec } from '../bus.ts';
import { busClosed, checkKind, checkPublishable, noSuchTopic } from '../bus-rules.ts';
import { explainLevelError, writeBatch } from './database.ts';
import { backlogOf } from './level-bus-backlog.ts';
import { LevelConsumer } from './level-bus-consumer.ts';
import { keys, under } from './level-bus-format.ts';
import { type Database, LevelLog, type Operation } from './level-bus-log.ts';

/** A commit rides with the next publish, or is written alone after this long. */
const COMMIT_DELAY_MS = 50;

interface Follower {
  topic: string;
  onMessages(messages: Message[]): void;
}

class LevelBus implements Bus {
  readonly partitions = 1;
  readonly #db: Database;
  readonly #topics: readonly TopicSpec[];
  readonly #logs: Map<string, LevelLog>;
  readonly #followers = new Set<Follower>();
  readonly #consumers: Consumer[] = [];
  /** What the next write will hold. Publishes that arrive during one write share the next. */
  #next?: { publishes: OutgoingMessage[][]; written: Promise<void> };
  /** The end of the line of writes, and of the reads that must fall between two of them. */
  #last: Promise<unknown> = Promise.resolve();
  #commitTimer?: NodeJS.Timeout;
  #failure?: WeirError;
  #closed?: Promise<void>;

  constructor(db: Database, topics: readonly TopicSpec[], logs: LevelLog[]) {
    this.#db = db;
    this.#topics = topics;
    this.#logs = new Map(logs.map((log) => [log.name, log]));
  }

  async publish(messages: OutgoingMessage[]): Promise<void> {
    if (this.#closed) throw busClosed();
    checkPublishable(messages, this.#topics);
    return this.#write(messages);
  }

  async consume(subscription: Subscription): Promise<Consumer> {
    const logs = subscription.topics.map((topic) => this.#logOf(topic));
    const consumer = new LevelConsumer(logs, subscription, {
      now: () => this.#write([]),
      soon: () => {
        this.#commitTimer ??= setTimeout(() => this.#write([]).catch(subscription.onFailure), COMMIT_DELAY_MS);
      },
    });
    this.#consumers.push(consumer);
    return consumer;
  }

  readTable(topic: string): Promise<Message[]> {
    return this.#inLine(() => this.#rowsOf(topic));
  }

  followTable(topic: string, onMessages: Follower['onMessages']): Promise<() => Promise<void>> {
    return this.#inLine(async () => {
      const rows = await this.#rowsOf(topic);
      if (rows.length > 0) onMessages(rows);
      const follower = { topic, onMessages };
      this.#followers.add(follower);
      return async () => void this.#followers.delete(follower);
    });
  }

  async position(group: string, topic: string): Promise<Position> {
    const log = this.#logOf(topic);
    return { end: log.end.offset, committed: log.committed(group).offset };
  }

  backlog(logs: readonly ReadLog[]): AsyncIterable<OutgoingMessage[]> {
    return backlogOf(logs.map(({ name, readers }) => ({ log: this.#logOf(name), readers })));
  }

  close(): Promise<void> {
    // A write that has failed was reported to its callers, and leaves nothing more to do.
    this.#closed ??= Promise.allSettled(this.#consumers.map((consumer) => consumer.close())).then(async () => {
      await this.#last;
    });
    return this.#closed;
  }

  #logOf(topic: string): LevelLog {
    const log = this.#logs.get(topic);
    if (this.#closed) throw busClosed();
    if (!log) throw noSuchTopic(topic, 'log');
    return log;
  }

  async #rowsOf(topic: string): Promise<Message[]> {
    if (this.#closed) throw busClosed();
    checkKind(topic, 'table', this.#topics);
    const prefix = keys.row(topic);
    const rows = await this.#db.iterator(under(prefix)).all();
    return rows.map(([key, value]) => ({ key: key.toString('utf8', prefix.length), value }));
  }

  #inLine<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(work);
    this.#last = result.catch(() => {});
    return result;
  }

  #write(messages: OutgoingMessage[]): Promise<void> {
    if (!this.#next) {
      const publishes: OutgoingMessage[][] = [];
      this.#next = { publishes, written: this.#inLine(() => this.#writeNow(publishes)) };
    }
    this.#next.publishes.push(messages);
    return this.#next.written;
  }

  async #writeNow(publishes: OutgoingMessage[][]): Promise<void> {
    this.#next = undefined;
    clearTimeout(this.#commitTimer);
    this.#commitTimer = undefined;
    if (this.#failure) throw this.#failure;

    const operations: Operation[] = [];
    const changes: OutgoingMessage[] = [];
    for (const messages of publishes) {
      for (const topic of new Set(messages.map((message) => message.topic))) {
        const part = messages.filter((message) => message.topic === topic);
        const log = this.#logs.get(topic);
        if (log) log.stageAppend(part, operations);
        else for (const change of part) changes.push(change);
      }
    }
    for (const { topic, key, value } of changes) {
      const row = keys.row(topic, key ?? '');
      operations.push(value ? { type: 'put', key: row, value } : { type: 'del', key: row });
    }
    for (const log of this.#logs.values()) log.stageUpkeep(operations);

    try {
      await writeBatch(this.#db, operations);
    } catch (error) {
      this.#failure = explainLevelError(this.#db.location, error);
      throw this.#failure;
    }
    for (const log of this.#logs.values()) log.written();
    for (const { topic, onMessages } of this.#followers) {
      const messages = changes.filter((change) => change.topic === topic).map(({ key, value }) => ({ key, value }));
      if (messages.length > 0) onMessages(messages);
    }
  }
}

/** A bus for one process. What is published survives that process being killed. The caller owns `db`. */
export async function openLevelBus(db: Database, topics: readonly TopicSpec[], memoryLimit?: number): Promise<Bus> {
  const { inputBytes } = memoryBudgetOf({ memoryLimit });
  const logs = await Promise.all(
    topics.filter(({ kind }) => kind === 'log').map((spec) => LevelLog.open(db, spec, inputBytes)),
  );
  return new LevelBus(db, topics, logs);
}
