import { WeirError } from '../support/errors.ts';

/** The right to write one partition. A later lease has a higher epoch, which fences off this one. */
export interface Lease {
  partition: number;
  epoch: number;
}

/** A write was refused, and changed nothing, because its lease has been released or taken over. */
export class FencedError extends Error {
  override name = 'FencedError';
}

/** The store has forgotten writes that nobody can make again, so a crawl that went on would miss pages. */
export class LostFrontierError extends WeirError {
  override name = 'LostFrontierError';

  constructor(store: string) {
    super(
      `${store} has lost the crawl's state, or a part of it: it was flushed, or came back with older data. ` +
        'Stop all workers, and run weir rebuild to restore the frontier from the topics and tables.',
    );
  }
}

/** Neither part holds a space. */
export interface QueueName {
  /** Queues that are counted together, such as one job's URLs that are ready to fetch. */
  group: string;
  /** The site, or an empty string for a group with one queue. */
  origin: string;
}

export interface Entry extends QueueName {
  /** Lower comes first. A non-negative safe integer that the caller keeps unique within the queue. */
  order: number;
  payload: Buffer;
}

export interface Candidate {
  /** A signed 64-bit hash of the URL's identity. */
  fingerprint: bigint;
  /** Joins the seen set in the same write, and only if the candidate is queued. */
  mark?: bigint;
  entry: Entry;
}

export interface QueueSize extends QueueName {
  size: number;
}

/** Applied in this order, all or none. */
export interface Changes {
  /** Entries that are in their queues, as they were put there. */
  remove?: Entry[];
  put?: Entry[];
  seen?: bigint[];
  /** Small facts that the partition's next owner needs, such as holds. Null deletes one. */
  notes?: Record<string, string | null>;
  /** Amounts to add to the partition's counters. */
  counts?: Record<string, number>;
}

/** Sums over all partitions, read at one instant. Names whose sum is zero are left out. */
export interface Totals {
  groups: Record<string, number>;
  counters: Record<string, number>;
}

/**
 * The seen set and the durable queues, in partitions that match those of `links`. It knows nothing of URLs or policy.
 * Calls take effect in the order they were made, and may overlap. Each is applied once, and waits out an outage.
 * Each call that takes a lease, but `renew` and `release`, throws `FencedError` if the lease is no longer current.
 */
export interface Frontier {
  /** Undefined while another lease is live. Expiry goes by the store's clock, never a worker's. */
  acquire(partition: number, ttlMs: number): Promise<Lease | undefined>;
  /** False for each lease that was released or taken over. One that only expired is revived. */
  renew(leases: Lease[], ttlMs: number): Promise<boolean[]>;
  release(lease: Lease): Promise<void>;

  /** Marks each unseen candidate as seen and queues it, in one write. True for those. */
  admit(lease: Lease, candidates: Candidate[]): Promise<boolean[]>;
  apply(lease: Lease, changes: Changes): Promise<void>;
  /**
   * Sets this partition's share of a budget to `wanted`, or to what the other partitions' shares leave of `limit`
   * (zero at least), and returns the share. Asking for less gives the rest back.
   */
  share(lease: Lease, budget: string, wanted: number, limit: number): Promise<number>;

  /** The partition's queues that are not empty. */
  queues(partition: number): Promise<QueueSize[]>;
  /** The first entries of a queue, or the first with an order above `after`. They stay in the queue. */
  peek(partition: number, queue: QueueName, limit: number, after?: number): Promise<Entry[]>;
  hasSeen(partition: number, fingerprints: bigint[]): Promise<boolean[]>;
  notes(partition: number, names: string[]): Promise<(string | null)[]>;
  counters(partition: number): Promise<Record<string, number>>;
  totals(): Promise<Totals>;
  /**
   * The changes that make an empty partition into this one, less its shares: counts, notes, the seen set and then the
   * entries. It needs no lease. An entry that moves meanwhile, within its origin and job, is given once.
   */
  dump(partition: number): AsyncIterable<Changes>;
  close(): Promise<void>;
}
