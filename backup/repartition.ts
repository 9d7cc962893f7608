import { partitionOf } from '../backends/partitioner.ts';
import { domainOf } from '../support/hosts.ts';

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/**
 * Where one count's partitions go under another. A domain's partition is its hash modulo the count, so its old and new
 * partitions leave the same remainder by the counts' greatest common divisor. That remainder is their family.
 */
export class Repartition {
  /** How many new partitions share the domains of an old one. */
  readonly spread: number;
  readonly #count: number;
  readonly #families: number;

  constructor(from: number, to: number) {
    this.#count = to;
    this.#families = greatestCommonDivisor(from, to);
    this.spread = to / this.#families;
  }

  familyOf(partition: number): number {
    return partition % this.#families;
  }

  /** One of the `spread` new partitions of an old one. */
  targetOf(source: number, turn = 0): number {
    return this.familyOf(source) + turn * this.#families;
  }

  targetsOf(source: number): number[] {
    return Array.from({ length: this.spread }, (_, turn) => this.targetOf(source, turn));
  }

  partitionOfHost(host: string): number {
    return partitionOf(domainOf(host), this.#count);
  }
}
