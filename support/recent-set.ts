/** Remembers at least the last `capacity` keys, in two generations. It is cheaper than an LRU, and close enough. */
export class RecentSet {
  readonly #capacity: number;
  #young = new Set<string>();
  #old = new Set<string>();

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  /** Returns whether the key is new. */
  add(key: string): boolean {
    if (this.#young.has(key)) return false;
    if (this.#young.size >= this.#capacity) [this.#old, this.#young] = [this.#young, new Set()];
    // A copy, since a key that was cut from a page would keep the whole page in memory.
    this.#young.add(Buffer.from(key).toString());
    return !this.#old.has(key);
  }
}
