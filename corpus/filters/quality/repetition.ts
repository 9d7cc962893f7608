import { hashOfRun, scramble } from '../../tokens.ts';
import type { Prose } from './prose.ts';

const BASE = 0x2c1b3c6d;

/** Lent to one tally after another, since making an array of this size costs more than filling it. */
const sharedSlots = new Int32Array(2 ** 16);

/** Counts 32-bit hashes by open addressing, at a fraction of a Map's cost. Making one ends the use of the last. */
class Tally {
  readonly #slots: Int32Array;

  constructor(most: number) {
    const length = 4 << (32 - Math.clz32(most));
    this.#slots = length > sharedSlots.length ? new Int32Array(length) : sharedSlots.subarray(0, length).fill(0);
  }

  /** Returns how often it has been added, this time included. */
  add(hash: number): number {
    const slots = this.#slots;
    const key = hash >> 2;
    const mask = slots.length - 2;
    let at = (key << 1) & mask;
    while (slots[at + 1] !== 0 && slots[at] !== key) at = (at + 2) & mask;
    const count = (slots[at + 1] ?? 0) + 1;
    slots[at] = key;
    slots[at + 1] = count;
    return count;
  }
}

export interface Repeats {
  /** Tokens in runs that stood earlier in the text. */
  repeated: number;
  /** Tokens in the repeats of the commonest run. */
  commonest: number;
}

/** Looks at each run of `size` tokens within a line. A first occurrence is no repeat. */
export function repeatsOf({ lines, tokens, tokenCount }: Prose, size: number): Repeats {
  const { hashes } = tokens;
  const tally = new Tally(tokenCount);
  let firstFactor = 1;
  for (let power = 1; power < size; power++) firstFactor = Math.imul(firstFactor, BASE);
  let repeated = 0;
  let mostOften = 1;
  for (const { first, end } of lines) {
    // A rolling hash, as Rabin and Karp's: each step takes one token in and lets one out.
    let hash = 0;
    for (let start = first + 1 - size, coveredTo = first; start + size <= end; start++) {
      hash = (Math.imul(hash, BASE) + (hashes[start + size - 1] ?? 0)) | 0;
      if (start < first) continue;
      const count = tally.add(scramble(hash));
      hash = (hash - Math.imul(hashes[start] ?? 0, firstFactor)) | 0;
      if (count === 1) continue;
      repeated += start + size - Math.max(start, coveredTo);
      coveredTo = start + size;
      mostOften = Math.max(mostOften, count);
    }
  }
  return { repeated, commonest: (mostOften - 1) * size };
}

/** Tokens in lines that stood earlier in the text. */
export function repeatedLineTokens(prose: Prose): number {
  const tally = new Tally(prose.lines.length);
  return prose.sum(({ first, end }) =>
    tally.add(hashOfRun(prose.tokens.hashes, first, end - first)) > 1 ? end - first : 0,
  );
}
