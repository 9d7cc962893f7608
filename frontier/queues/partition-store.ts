import type { Candidate, Changes, Entry, Frontier, QueueName, QueueSize } from '../../backends/frontier.ts';
import { counters } from '../../schemas/counters.ts';
import type { HeldLease } from './held-lease.ts';
import { WriteBatcher } from './write-batcher.ts';

const SEQUENCE_BLOCK = 2 ** 20;

/** What is stored of one partition: its seen set, queues, notes and counters. Each write goes under its lease. */
export class PartitionStore {
  readonly lease: HeldLease;
  /** While its queues are read from end to end, no entry is moved, since it could move behind the reader. */
  isScanned = false;
  readonly #frontier: Frontier;
  readonly #batcher: WriteBatcher;
  #counters: Record<string, number> = {};
  #sequence = 0;
  #sequenceEnd = 0;

  constructor(frontier: Frontier, lease: HeldLease) {
    this.lease = lease;
    this.#frontier = frontier;
    this.#batcher = new WriteBatcher((changes) => frontier.apply(lease.token, changes));
  }

  /** The stored counters, with the changes that are on their way. */
  get counters(): Readonly<Record<string, number>> {
    return this.#counters;
  }

  /** Reads what the last owner left, and returns its queues. */
  async load(): Promise<QueueSize[]> {
    const { partition } = this.lease.token;
    const [stored, queues] = await Promise.all([this.#frontier.counters(partition), this.queues()]);
    this.#counters = stored;
    this.#sequence = this.#sequenceEnd = stored[counters.sequence] ?? 0;
    return queues;
  }

  /** Numbers are reserved in the store before any entry uses them, so no owner ever repeats one. */
  nextSequence(): number {
    if (this.#sequence === this.#sequenceEnd) {
      this.#sequenceEnd += SEQUENCE_BLOCK;
      this.lease.guard(this.#frontier.apply(this.lease.token, { counts: { [counters.sequence]: SEQUENCE_BLOCK } }));
    }
    return this.#sequence++;
  }

  /** Queues the unseen candidates and says which those were. `alsoSeen` goes into the seen set beside them. */
  async admit(candidates: Candidate[], alsoSeen: bigint[]): Promise<boolean[]> {
    const [isNew] = await Promise.all([
      this.#frontier.admit(this.lease.token, candidates),
      alsoSeen.length > 0 && this.#frontier.apply(this.lease.token, { seen: alsoSeen }),
    ]);
    return isNew;
  }

  /** Resolves when the changes are stored. */
  record(changes: Changes): Promise<void> {
    for (const [name, amount] of Object.entries(changes.counts ?? {}))
      this.#counters[name] = (this.#counters[name] ?? 0) + amount;
    return this.#batcher.record(changes);
  }

  /** Makes `wanted` the only counters whose names begin with `prefix`. It writes only if that changes one. */
  async setCounters(prefix: string, wanted: Record<string, number>): Promise<void> {
    const change = { ...wanted };
    for (const [name, count] of Object.entries(this.#counters)) {
      if (!name.startsWith(prefix)) continue;
      if (count === 0) delete this.#counters[name];
      else change[name] = (change[name] ?? 0) - count;
    }
    if (Object.values(change).some((amount) => amount !== 0)) await this.record({ counts: change });
  }

  async peek(queue: QueueName, limit: number, after?: number): Promise<Entry[]> {
    const entries = this.#frontier.peek(this.lease.token.partition, queue, limit, after);
    this.lease.guard(entries);
    return entries.catch(() => []);
  }

  queues(): Promise<QueueSize[]> {
    return this.#frontier.queues(this.lease.token.partition);
  }

  hasSeen(fingerprints: bigint[]): Promise<boolean[]> {
    return this.#frontier.hasSeen(this.lease.token.partition, fingerprints);
  }

  notes(names: string[]): Promise<(string | null)[]> {
    return this.#frontier.notes(this.lease.token.partition, names);
  }

  /** Asks for a share of a limit that all partitions have together, and returns what is granted. */
  share(budget: string, wanted: number, limit: number): Promise<number> {
    return this.#frontier.share(this.lease.token, budget, wanted, limit);
  }

  /** The counters summed over all partitions. */
  async totals(): Promise<Record<string, number>> {
    return (await this.#frontier.totals()).counters;
  }

  /** Gives up the lease, once all that was recorded has been written. */
  async release(): Promise<void> {
    await this.#batcher.drained();
    await this.#frontier.release(this.lease.token);
  }
}
