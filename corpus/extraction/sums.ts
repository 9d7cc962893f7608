import type { Part } from './outline.ts';

/** Running totals of a value for each block, which give the sum over any stretch or element in constant time. */
export class Sums {
  /** Each is the sum up to and including its block. */
  private readonly totals: Float64Array;
  readonly total: number;

  /** It takes the array over, and writes the totals in place of the values. */
  constructor(values: Float64Array) {
    let total = 0;
    for (let index = 0; index < values.length; index++) {
      total += values[index] ?? 0;
      values[index] = total;
    }
    this.totals = values;
    this.total = total;
  }

  /** Either end may lie off the page. */
  between(first: number, end: number): number {
    return this.before(end) - this.before(first);
  }

  before(index: number): number {
    if (index <= 0) return 0;
    return index < this.totals.length ? (this.totals[index - 1] ?? 0) : this.total;
  }

  at(index: number): number {
    return this.between(index, index + 1);
  }

  inside(part: Part): number {
    return this.between(part.firstBlock, part.endBlock);
  }
}

/** Totals by a key, such as the path that blocks share. */
export class Tally {
  private readonly totals = new Map<number, number>();

  add(key: number, value: number): void {
    this.totals.set(key, this.of(key) + value);
  }

  of(key: number): number {
    return this.totals.get(key) ?? 0;
  }
}
