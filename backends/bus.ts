import { WeirError } from '../support/errors.ts';

/** Topic and group names carry no namespace here: each implementation adds its own. */
export interface TopicSpec {
  name: string;
  /** A table is compacted by key, has one partition, and is read whole, outside any group. */
  kind: 'log' | 'table';
  /** Weir's own groups that consume it. The embedded bus trims what all have committed, and nothing if they are not given. */
  readers?: readonly string[];
}

/** A log, and the groups that consume it. */
export type ReadLog = Required<Pick<TopicSpec, 'name' | 'readers'>>;

export interface Message {
  key: string | null;
  /** Null deletes the key from a table. */
  value: Buffer | null;
}

export interface OutgoingMessage extends Message {
  topic: string;
}

/** Consecutive messages of one partition. */
export interface Delivery {
  topic: string;
  partition: number;
  messages: Message[];
  /** Each message's place in the partition, which is the same whenever it is read. */
  offsets: number[];
  /** The partition already held messages beyond these. */
  hasMore: boolean;
  /**
   * Marks this delivery and all before it in its partition as done. The bus stores that soon after, and at the latest
   * on `close`. It does nothing once the partition has moved to another member.
   */
  commit(): void;
}

export interface Subscription {
  group: string;
  topics: readonly string[];
  /** This member's share of the partitions, relative to the other members' weights. Default 1. */
  weight?: number;
  /** How long to let records gather after a delivery, where asking for them has a cost. Default 0. */
  lingerMs?: number;
  /** Never waits. The consumer slows the flow with `pause`, and may commit much later. */
  onDelivery(delivery: Delivery): void;
  /** The partitions that this member now holds, the same for each of its topics. Called before their deliveries. */
  onAssignment(partitions: number[]): void;
  /** What waiting cannot mend, such as unread records that retention has deleted. */
  onFailure(error: Error): void;
}

export interface Consumer {
  pause(): void;
  resume(): void;
  /** Changes this member's weight, by a rebalance. A bus with one member has no use for it. */
  reweigh?(weight: number): void;
  close(): Promise<void>;
}

/** Offsets, summed over a topic's partitions. A group's lag is the difference. */
export interface Position {
  end: number;
  committed: number;
}

/** The most that a message's value may weigh. Topics are created to match, if the server allows it. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** The server refused these messages for their size, and would do so again. It has taken the rest of the publish. */
export class MessageTooLargeError extends WeirError {
  override name = 'MessageTooLargeError';
  /** Each message, as it was given, and the refusal in words, with its topic's limit if that is known. */
  readonly refused: Map<OutgoingMessage, string>;

  constructor(refused: Map<OutgoingMessage, string>) {
    super([...refused.values()][0]);
    this.refused = refused;
  }
}

/** Carries messages at least once, in order for each key. A new group starts from the beginning. */
export interface Bus {
  /** The number of partitions of each log. */
  readonly partitions: number;
  /** Resolves when all are durable. Calls keep their order and may overlap. It waits out an outage. */
  publish(messages: OutgoingMessage[]): Promise<void>;
  consume(subscription: Subscription): Promise<Consumer>;
  /** The latest message of each key that has not been deleted. */
  readTable(topic: string): Promise<Message[]>;
  /** Gives a table's messages, and then each change. Resolves, with a way to stop, once it has caught up. */
  followTable(topic: string, onMessages: (messages: Message[]) => void): Promise<() => Promise<void>>;
  position(group: string, topic: string): Promise<Position>;
  /**
   * The messages of these logs that one of their readers has yet to commit, in batches. The first batch is empty, and
   * comes once the commits are known. The logs' ends are read when the second is asked for.
   */
  backlog(logs: readonly ReadLog[]): AsyncIterable<OutgoingMessage[]>;
  close(): Promise<void>;
}
