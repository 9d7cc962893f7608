import { hashOfRun } from '../../tokens.ts';
import type { Prose } from './prose.ts';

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
  const tally = new Tally(tokenCount);
  let repeated = 0;
  let mostOften = 1;
  for (const { first, end } of lines) {
    for (let start = first, coveredTo = first; start + size <= end; start++) {
      const count = tally.add(hashOfRun(tokens.hashes, start, size));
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
