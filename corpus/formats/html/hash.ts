/**
 * Names and words are looked up by a hash of their bytes, which spares making a string of each.
 * It ignores ASCII case and stays within 30 bits, so V8 keeps it as a small integer.
 */
export const extendHash = (hash: number, byte: number): number =>
  (Math.imul(hash, 0x01000193) + (byte | 0x20)) & 0x3fffffff;

export const hashOf = (name: string): number => Buffer.from(name).reduce(extendHash, 0);

/** A fixed list of hashes, which finds one's place in a fraction of the time that a Map takes. */
export class HashIndex {
  /** Pairs of a hash and its place, by open addressing. The place of an empty pair is -1. */
  readonly #pairs: Int32Array;
  readonly #shift: number;

  constructor(hashes: number[]) {
    this.#shift = Math.clz32(hashes.length) - 2;
    this.#pairs = new Int32Array(2 << (32 - this.#shift)).fill(-1);
    hashes.forEach((hash, place) => {
      const at = this.#find(hash);
      this.#pairs[at] = hash;
      this.#pairs[at + 1] = place;
    });
  }

  /** -1 if the list does not have it. */
  placeOf(hash: number): number {
    return this.#pairs[this.#find(hash) + 1] ?? -1;
  }

  #find(hash: number): number {
    const pairs = this.#pairs;
    let at = (Math.imul(hash, 0x9e3779b1) >>> this.#shift) << 1;
    while (pairs[at] !== hash && pairs[at] !== -1) at = (at + 2) & (pairs.length - 1);
    return at;
  }
}
