import { until } from '../support/wait.ts';
import { Partition, type PartitionOptions } from './partition.ts';

const TICK_MS = 200;
/** The part of a lease that is relied on. The rest allows for clocks that run at different speeds. */
const TRUSTED_PART = 0.9;
const RENEWALS_PER_LEASE = 6;

/** Holds a lease on each partition that the bus has assigned to this worker, and hands over the others. */
export class Leases {
  readonly #held = new Map<number, Partition>();
  readonly #options: PartitionOptions;
  readonly #ttlMs: number;
  readonly #timer: NodeJS.Timeout;
  readonly #waits = new Map<number, Promise<unknown>>();
  /** Partitions that are being taken or handed over. */
  readonly #moving = new Map<number, Promise<void>>();
  #assigned = new Set<number>();
  #renewAt = 0;

  constructor(options: PartitionOptions, ttlMs: number) {
    this.#options = options;
    this.#ttlMs = ttlMs;
    this.#timer = setInterval(() => this.#tick(), TICK_MS);
  }

  get held(): ReadonlyMap<number, Partition> {
    return this.#held;
  }

  assign(partitions: number[]): void {
    this.#assigned = new Set(partitions);
    this.#reconcile();
  }

  /** Waits for the partition's lease. Undefined if the partition belongs to another worker by then. */
  async open(number: number): Promise<Partition | undefined> {
    const isSettled = () => !this.#assigned.has(number) || this.#held.get(number)?.lease.isOpen === true;
    // Callers share one wait, so that a partition's batches go on in the order in which they came.
    if (!this.#waits.has(number) && !isSettled())
      this.#waits.set(
        number,
        until(isSettled, 10).finally(() => this.#waits.delete(number)),
      );
    await this.#waits.get(number);
    return this.#assigned.has(number) ? this.#held.get(number) : undefined;
  }

  async close(): Promise<void> {
    this.assign([]);
    await until(() => this.#held.size + this.#moving.size === 0, 10);
    clearInterval(this.#timer);
  }

  #tick(): void {
    this.#reconcile();
    if (performance.now() >= this.#renewAt) this.#renew().catch(this.#options.fail);
    for (const partition of this.#held.values()) partition.review(Date.now());
  }

  #reconcile(): void {
    for (const number of new Set([...this.#assigned, ...this.#held.keys()])) {
      const partition = this.#held.get(number);
      if (this.#moving.has(number) || (partition?.lease.isOpen && this.#assigned.has(number))) continue;
      const move = partition ? partition.handOver().finally(() => this.#held.delete(number)) : this.#take(number);
      this.#moving.set(
        number,
        move.catch(this.#options.fail).finally(() => this.#moving.delete(number)),
      );
    }
  }

  async #take(number: number): Promise<void> {
    const askedAt = performance.now();
    const lease = await this.#options.frontier.acquire(number, this.#ttlMs);
    if (!lease) return;
    const partition = new Partition(lease, askedAt + this.#ttlMs * TRUSTED_PART, this.#options);
    await partition.load();
    this.#held.set(number, partition);
  }

  async #renew(): Promise<void> {
    const partitions = [...this.#held.values()];
    if (partitions.length === 0) return;
    // Counted from before the request, since the store may have started the lease's time at any point after.
    const askedAt = performance.now();
    this.#renewAt = Infinity;
    const renewed = await this.#options.frontier.renew(
      partitions.map(({ lease }) => lease.token),
      this.#ttlMs,
    );
    this.#renewAt = askedAt + this.#ttlMs / RENEWALS_PER_LEASE;
    for (const [index, partition] of partitions.entries()) {
      const { hasExpired } = partition.lease;
      if (renewed[index]) partition.lease.renewed(askedAt + this.#ttlMs * TRUSTED_PART);
      else partition.lease.lose();
      if (hasExpired) partition.wakeAll();
    }
  }
}
