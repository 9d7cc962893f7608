import type { Candidate, Changes, Entry, Frontier, Lease, QueueName, QueueSize, Totals } from '../frontier.ts';
import { FencedError } from '../frontier.ts';
import { fingerprintKey, KIND, keyOf } from './keys.ts';
import { dumpPartition } from './level-frontier-dump.ts';
import { LevelQueues } from './level-queues.ts';
import type { LevelStore, Step } from './level-store.ts';
import { Tally } from './tally.ts';

const PRESENT = Buffer.alloc(0);

const seenKey = (partition: number, fingerprint: bigint) => fingerprintKey(KIND.seen, partition, '', fingerprint);

export class LevelFrontier implements Frontier {
  /** Not stored: the database's file lock is the real lease, so a new process may take any partition at once. */
  private readonly leases = new Map<number, { epoch: number; expiresAtMs: number }>();

  private constructor(
    private readonly store: LevelStore,
    private readonly entries: LevelQueues,
    private readonly epochs: Tally,
    private readonly counts: Tally,
    private readonly shares: Tally,
  ) {}

  static async open(store: LevelStore): Promise<LevelFrontier> {
    const { db } = store;
    const parts = await Promise.all([
      LevelQueues.load(db),
      Tally.load(db, KIND.epoch),
      Tally.load(db, KIND.counter),
      Tally.load(db, KIND.share),
    ]);
    return new LevelFrontier(store, ...parts);
  }

  acquire(partition: number, ttlMs: number): Promise<Lease | undefined> {
    return this.store.step({
      run: (transaction) => {
        if ((this.leases.get(partition)?.expiresAtMs ?? 0) > performance.now()) return undefined;
        const epoch = this.epochs.add(transaction, partition, '', 1);
        this.leases.set(partition, { epoch, expiresAtMs: performance.now() + ttlMs });
        return { partition, epoch };
      },
    });
  }

  renew(leases: Lease[], ttlMs: number): Promise<boolean[]> {
    const renew = (lease: Lease) => {
      if (!this.isCurrent(lease)) return false;
      this.leases.set(lease.partition, { epoch: lease.epoch, expiresAtMs: performance.now() + ttlMs });
      return true;
    };
    return this.store.step({ run: () => leases.map(renew) });
  }

  async release(lease: Lease): Promise<void> {
    await this.store.step({ run: () => this.isCurrent(lease) && this.leases.delete(lease.partition) });
  }

  async admit(lease: Lease, candidates: Candidate[]): Promise<boolean[]> {
    const keyed = candidates.map(({ fingerprint, mark, entry }) => ({
      key: seenKey(lease.partition, fingerprint),
      mark,
      entry,
    }));
    return this.fenced(lease, {
      keys: keyed.map(({ key }) => key),
      run: (transaction) => {
        const unseen: Entry[] = [];
        const admitted = keyed.map(({ key, mark, entry }) => {
          if (transaction.get(key)) return false;
          transaction.set(key, PRESENT);
          if (mark !== undefined) transaction.set(seenKey(lease.partition, mark), PRESENT);
          unseen.push(entry);
          return true;
        });
        this.entries.change(transaction, lease.partition, [], unseen);
        return admitted;
      },
    });
  }

  apply(lease: Lease, { remove = [], put = [], seen = [], notes = {}, counts = {} }: Changes): Promise<void> {
    const { partition } = lease;
    return this.fenced(lease, {
      weight: remove.length + put.length + seen.length,
      run: (transaction) => {
        if (!Object.values(counts).every(Number.isFinite)) return new RangeError('A count must be a finite number.');
        this.entries.change(transaction, partition, remove, put);
        for (const fingerprint of seen) transaction.set(seenKey(partition, fingerprint), PRESENT);
        for (const [name, note] of Object.entries(notes)) {
          transaction.set(keyOf(KIND.note, partition, name), note === null ? undefined : Buffer.from(note));
        }
        for (const [name, amount] of Object.entries(counts)) this.counts.add(transaction, partition, name, amount);
        return undefined;
      },
    });
  }

  share(lease: Lease, budget: string, wanted: number, limit: number): Promise<number> {
    return this.fenced(lease, {
      run: (transaction) => {
        const held = this.shares.get(lease.partition, budget);
        const others = (this.shares.sums.get(budget) ?? 0) - held;
        return this.shares.add(
          transaction,
          lease.partition,
          budget,
          Math.max(0, Math.min(wanted, limit - others)) - held,
        );
      },
    });
  }

  async queues(partition: number): Promise<QueueSize[]> {
    // The empty step waits for earlier writes. A long scan inside it would hold up later ones.
    await this.store.step({ run: () => undefined });
    return this.entries.list(partition);
  }

  peek(partition: number, queue: QueueName, limit: number, after = -1): Promise<Entry[]> {
    return this.store.step(this.entries.peek(partition, queue, limit, after));
  }

  hasSeen(partition: number, fingerprints: bigint[]): Promise<boolean[]> {
    const keys = fingerprints.map((fingerprint) => seenKey(partition, fingerprint));
    return this.store.step({ keys, run: (transaction) => keys.map((key) => transaction.get(key) !== undefined) });
  }

  notes(partition: number, names: string[]): Promise<(string | null)[]> {
    const keys = names.map((name) => keyOf(KIND.note, partition, name));
    return this.store.step({ keys, run: (transaction) => keys.map((key) => transaction.get(key)?.toString() ?? null) });
  }

  counters(partition: number): Promise<Record<string, number>> {
    return this.store.step({ run: () => Object.fromEntries(this.counts.of(partition)) });
  }

  totals(): Promise<Totals> {
    return this.store.step({
      run: () => ({ groups: this.entries.groups(), counters: Object.fromEntries(this.counts.sums) }),
    });
  }

  dump(partition: number): AsyncIterable<Changes> {
    return dumpPartition(this.store.db, partition);
  }

  close(): Promise<void> {
    return this.store.drained();
  }

  private isCurrent({ partition, epoch }: Lease): boolean {
    return this.leases.get(partition)?.epoch === epoch;
  }

  private fenced<Answer>(lease: Lease, step: Step<Answer>): Promise<Answer> {
    const refuse = () => new FencedError(`Lease ${lease.epoch} of partition ${lease.partition} has ended.`);
    return this.store.step({
      ...step,
      run: (transaction) => (this.isCurrent(lease) ? step.run(transaction) : refuse()),
    });
  }
}
