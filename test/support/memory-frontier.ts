import { FencedError } from '../../backends/frontier.ts';

const add = (sums, name, amount) => {
  sums[name] = (sums[name] ?? 0) + amount;
  if (sums[name] === 0) delete sums[name];
};

/** A frontier with no I/O, so that tests in virtual time are deterministic. */
export class MemoryFrontier {
  #partitions = new Map();

  #at(number) {
    if (!this.#partitions.has(number)) {
      this.#partitions.set(number, {
        epoch: 0,
        until: 0,
        seen: new Set(),
        queues: new Map(),
        notes: {},
        counters: {},
        shares: {},
      });
    }
    return this.#partitions.get(number);
  }

  #held({ partition, epoch }) {
    if (this.#at(partition).epoch !== epoch) throw new FencedError();
    return this.#at(partition);
  }

  #queue({ queues }, { group, origin }) {
    const name = `${group} ${origin}`;
    if (!queues.has(name)) queues.set(name, []);
    return queues.get(name);
  }

  #put(partition, entry) {
    const queue = this.#queue(partition, entry);
    queue.splice(queue.findLastIndex(({ order }) => order < entry.order) + 1, 0, entry);
  }

  async acquire(number, ttlMs) {
    const partition = this.#at(number);
    if (partition.until > Date.now()) return undefined;
    partition.until = Date.now() + ttlMs;
    return { partition: number, epoch: ++partition.epoch };
  }

  async renew(leases, ttlMs) {
    return leases.map(({ partition, epoch }) => {
      if (this.#at(partition).epoch === epoch) this.#at(partition).until = Date.now() + ttlMs;
      return this.#at(partition).epoch === epoch;
    });
  }

  async release({ partition, epoch }) {
    if (this.#at(partition).epoch === epoch) Object.assign(this.#at(partition), { epoch: epoch + 1, until: 0 });
  }

  async admit(lease, candidates) {
    const partition = this.#held(lease);
    return candidates.map(({ fingerprint, mark, entry }) => {
      if (partition.seen.has(fingerprint)) return false;
      partition.seen.add(fingerprint);
      if (mark !== undefined) partition.seen.add(mark);
      this.#put(partition, entry);
      return true;
    });
  }

  async apply(lease, { remove = [], put = [], seen = [], notes = {}, counts = {} }) {
    const partition = this.#held(lease);
    for (const entry of remove) {
      const queue = this.#queue(partition, entry);
      const place = queue.findIndex(({ order }) => order === entry.order);
      if (place < 0) throw new Error(`removed an entry that ${entry.origin} does not hold`);
      queue.splice(place, 1);
    }
    for (const entry of put) this.#put(partition, entry);
    for (const fingerprint of seen) partition.seen.add(fingerprint);
    Object.assign(partition.notes, notes);
    for (const [name, amount] of Object.entries(counts)) add(partition.counters, name, amount);
  }

  async share(lease, budget, wanted, limit) {
    const own = this.#held(lease);
    const others = [...this.#partitions.values()].reduce(
      (sum, other) => sum + (other === own ? 0 : (other.shares[budget] ?? 0)),
      0,
    );
    own.shares[budget] = Math.max(0, Math.min(wanted, limit - others));
    return own.shares[budget];
  }

  async queues(number) {
    const queues = [...this.#at(number).queues.values()].filter(({ length }) => length > 0);
    return queues.map((queue) => ({ group: queue[0].group, origin: queue[0].origin, size: queue.length }));
  }

  async peek(number, queue, limit, after = -1) {
    const entries = this.#queue(this.#at(number), queue);
    const start = entries.findIndex(({ order }) => order > after);
    return start < 0 ? [] : entries.slice(start, start + limit);
  }

  async hasSeen(number, fingerprints) {
    return fingerprints.map((fingerprint) => this.#at(number).seen.has(fingerprint));
  }

  async notes(number, names) {
    return names.map((name) => this.#at(number).notes[name] ?? null);
  }

  async counters(number) {
    return { ...this.#at(number).counters };
  }

  async totals() {
    const totals = { groups: {}, counters: {} };
    for (const [number, { counters }] of this.#partitions) {
      for (const { group, size } of await this.queues(number)) add(totals.groups, group, size);
      for (const [name, amount] of Object.entries(counters)) add(totals.counters, name, amount);
    }
    return totals;
  }

  async close() {}
}
