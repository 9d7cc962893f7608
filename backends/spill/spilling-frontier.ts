import { messageOf } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import type { Candidate, Changes, Entry, Frontier, Lease, QueueName, QueueSize, Totals } from '../frontier.ts';
import { FencedError } from '../frontier.ts';
import { queueKey } from '../queue-key.ts';
import type { Warehouse } from '../warehouse.ts';
import { canSpill, coldSizeNote, markersOf, queueOf, SPILL } from './chunk.ts';
import { ChunkStore } from './chunk-store.ts';
import { HeldPartition, isComplete } from './held-partition.ts';
import type { SpillCaps } from './spill-plan.ts';

const CHUNKS_AT_ONCE = 50;
const CUT_EVERY_MS = 1_000;
const DELETE_SPENT_EVERY_MS = 30 * 60_000;

/**
 * A frontier whose long queues keep their heads in `hot` and their tails in the warehouse. Everything is admitted to
 * `hot`, and tails are cut off in the background, so the warehouse gets few, large inserts and is off the usual path.
 *
 * It asks one thing more of its caller: to remove only entries that `peek` gave under the same lease. And a call that
 * has to wait for the warehouse lets later calls pass it.
 */
export class SpillingFrontier implements Frontier {
  private readonly held = new Map<number, HeldPartition>();
  private readonly chunks: ChunkStore;
  private readonly timers: NodeJS.Timeout[];
  private failure: unknown;

  constructor(
    private readonly hot: Frontier,
    warehouse: Warehouse,
    private readonly caps: SpillCaps,
    private readonly log: Log,
  ) {
    this.chunks = new ChunkStore(warehouse, log);
    this.timers = [
      setInterval(() => this.cut(), CUT_EVERY_MS).unref(),
      setInterval(() => this.deleteSpent(), DELETE_SPENT_EVERY_MS).unref(),
    ];
  }

  async acquire(partition: number, ttlMs: number): Promise<Lease | undefined> {
    const lease = await this.hot.acquire(partition, ttlMs);
    if (!lease) return undefined;
    this.held.delete(partition);
    const held = new HeldPartition(lease, this.hot, this.chunks, this.caps);
    for (const queue of await this.sizes(partition))
      if (canSpill(queue)) held.found(queue, queue.hotSize, queue.coldSize);
    this.held.set(partition, held);
    return lease;
  }

  async renew(leases: Lease[], ttlMs: number): Promise<boolean[]> {
    const renewed = await this.hot.renew(leases, ttlMs);
    for (const [index, lease] of leases.entries()) if (!renewed[index]) this.forget(lease);
    return renewed;
  }

  release(lease: Lease): Promise<void> {
    this.forget(lease);
    return this.hot.release(lease);
  }

  async admit(lease: Lease, candidates: Candidate[]): Promise<boolean[]> {
    const held = this.heldBy(lease);
    if (held?.overflow) await held.overflow.catch(() => {});
    if (this.failure) throw this.failure;
    const admitted = await this.hot.admit(lease, candidates);
    for (const [index, { entry }] of candidates.entries()) if (admitted[index]) held?.added(entry);
    return admitted;
  }

  apply(lease: Lease, changes: Changes): Promise<void> {
    const held = this.heldBy(lease);
    for (const entry of changes.remove ?? []) held?.removed(entry);
    for (const entry of changes.put ?? []) held?.added(entry);
    return this.hot.apply(lease, changes);
  }

  share(lease: Lease, budget: string, wanted: number, limit: number): Promise<number> {
    return this.hot.share(lease, budget, wanted, limit);
  }

  async queues(partition: number): Promise<QueueSize[]> {
    const sizes = await this.sizes(partition);
    return sizes.map(({ group, origin, hotSize, coldSize }) => ({ group, origin, size: hotSize + coldSize }));
  }

  async peek(partition: number, queue: QueueName, limit: number, after?: number): Promise<Entry[]> {
    if (!canSpill(queue)) return this.hot.peek(partition, queue, limit, after);
    const held = this.held.get(partition);
    try {
      if (held) return await held.peek(queue, limit, after);
    } catch (error) {
      if (!(held && error instanceof FencedError)) throw error;
      this.forget(held.lease);
    }
    return this.peekInPlace(partition, queue, limit, after);
  }

  hasSeen(partition: number, fingerprints: bigint[]): Promise<boolean[]> {
    return this.hot.hasSeen(partition, fingerprints);
  }

  notes(partition: number, names: string[]): Promise<(string | null)[]> {
    return this.hot.notes(partition, names);
  }

  async counters(partition: number): Promise<Record<string, number>> {
    return withoutSpill(await this.hot.counters(partition));
  }

  async totals(): Promise<Totals> {
    const stored = await this.hot.totals();
    const groups = withoutSpill(stored.groups);
    for (const [name, coldSize] of Object.entries(stored.counters)) {
      const group = name.slice(SPILL.length);
      if (name.startsWith(SPILL)) groups[group] = (groups[group] ?? 0) + coldSize;
    }
    return { groups, counters: withoutSpill(stored.counters) };
  }

  async *dump(partition: number): AsyncGenerator<Changes> {
    for await (const { counts = {}, notes = {}, seen, put = [] } of this.hot.dump(partition)) {
      const hot = put.filter(({ group }) => !group.startsWith(SPILL));
      yield { counts: withoutSpill(counts), notes: withoutSpill(notes), seen, put: hot };
      const markers = put.filter(({ group }) => group.startsWith(SPILL));
      while (markers.length > 0) {
        const reads = markers.splice(0, CHUNKS_AT_ONCE).map((marker) => this.chunks.read(queueOf(marker), marker));
        yield { put: (await Promise.all(reads)).flatMap(({ entries }) => entries) };
      }
    }
  }

  /** Brings each held partition under its caps. A failure is kept for the next admission to throw. */
  async cut(): Promise<void> {
    const cuts = [...this.held.values()].map((held) =>
      held.cut().catch((error: unknown) => {
        if (error instanceof FencedError) this.forget(held.lease);
        else this.failure = error;
      }),
    );
    await Promise.all(cuts);
  }

  /** Leaves `hot` and the warehouse open. */
  close(): Promise<void> {
    for (const timer of this.timers) clearInterval(timer);
    return this.chunks.close();
  }

  private heldBy({ partition, epoch }: Lease): HeldPartition | undefined {
    const held = this.held.get(partition);
    return held?.lease.epoch === epoch ? held : undefined;
  }

  private forget(lease: Lease): void {
    if (this.heldBy(lease)) this.held.delete(lease.partition);
  }

  private async sizes(partition: number): Promise<(QueueName & { hotSize: number; coldSize: number })[]> {
    // The holder's own figures are of this very instant. Stored ones take a second read, which a cut could precede.
    const known = this.held.get(partition)?.coldSizes();
    const stored = await this.hot.queues(partition);
    const sizes = new Map(
      stored
        .filter(({ group }) => !group.startsWith(SPILL))
        .map(({ group, origin, size }) => [queueKey({ group, origin }), { group, origin, hotSize: size, coldSize: 0 }]),
    );
    for (const [queue, coldSize] of known ?? (await this.storedColdSizes(partition, stored))) {
      const hotSize = sizes.get(queueKey(queue))?.hotSize ?? 0;
      sizes.set(queueKey(queue), { group: queue.group, origin: queue.origin, hotSize, coldSize });
    }
    return [...sizes.values()];
  }

  private async storedColdSizes(partition: number, stored: QueueName[]): Promise<[QueueName, number][]> {
    const spilled = stored.filter(({ group }) => group.startsWith(SPILL)).map(queueOf);
    const notes = await this.hot.notes(partition, spilled.map(coldSizeNote));
    return spilled.map((queue, index) => [queue, Number(notes[index])]);
  }

  /** With no lease, chunks are read but stay where they are. */
  private async peekInPlace(partition: number, queue: QueueName, limit: number, after = -1): Promise<Entry[]> {
    const markerAfter = async (order?: number) => (await this.hot.peek(partition, markersOf(queue), 1, order))[0];
    let [entries, marker] = await Promise.all([this.hot.peek(partition, queue, limit, after), markerAfter()]);
    while (marker && !isComplete(entries, limit, marker.order)) {
      const cold = (await this.chunks.read(queue, marker)).entries.filter(({ order }) => order > after);
      entries = [...entries, ...cold].sort((a, b) => a.order - b.order).slice(0, limit);
      marker = await markerAfter(marker.order);
    }
    return entries;
  }

  /** One worker does this for all: the holder of the first partition. */
  private deleteSpent(): void {
    if (!this.held.has(0) || this.caps.perPartition === Infinity) return;
    this.chunks
      .deleteSpent()
      .catch((error: unknown) => this.log.warn(`Cannot delete spilled URLs that are done with: ${messageOf(error)}`));
  }
}

const withoutSpill = <Value>(values: Record<string, Value>): Record<string, Value> =>
  Object.fromEntries(Object.entries(values).filter(([name]) => !name.startsWith(SPILL)));
