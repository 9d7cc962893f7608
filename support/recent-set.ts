/** Copies a string. V8 keeps a whole page in memory for as long as a slice of it lives. */
const copyOf = (text: string): string => Buffer.from(text).toString();

/**
 * Remembers at least the last `capacity` keys, in two generations. It is cheaper than an LRU, and close enough.
 * Keys come in groups, since joining a group's name to each of its keys would cost more than the look-up.
 */
export class RecentSet {
  readonly #capacity: number;
  #young = new Map<string, Set<string>>();
  #old = new Map<string, Set<string>>();
  #youngKeys = 0;
  /** A page's links come in a row, and finding their group again would compare its long name for each. */
  #last: { group: string; keys: Set<string> | undefined } | undefined;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  has(group: string, key: string): boolean {
    return [this.#young, this.#old].some((generation) => generation.get(group)?.has(key));
  }

  /** Returns whether the key is new in its group. */
  add(group: string, key: string): boolean {
    if (this.#last?.group !== group) this.#last = { group, keys: this.#young.get(group) };
    if (this.#last.keys?.has(key)) return false;
    this.#last = undefined;
    if (this.#youngKeys++ >= this.#capacity) [this.#old, this.#young, this.#youngKeys] = [this.#young, new Map(), 1];
    const keys = this.#young.get(group);
    if (keys) keys.add(copyOf(key));
    else this.#young.set(copyOf(group), new Set([copyOf(key)]));
    return !this.#old.get(group)?.has(key);
  }
}
