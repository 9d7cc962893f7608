import type { Database } from './database.ts';
import { type KIND, keyOf, parseKey, rangeOf } from './keys.ts';
import type { Transaction } from './level-store.ts';

type Kind = (typeof KIND)['counter' | 'epoch' | 'share'];

/** Named numbers for each partition, stored, and mirrored in memory with their sums. A zero takes no room. */
export class Tally {
  readonly sums = new Map<string, number>();
  private readonly partitions = new Map<number, Map<string, number>>();

  private constructor(private readonly kind: Kind) {}

  static async load(db: Database, kind: Kind): Promise<Tally> {
    const tally = new Tally(kind);
    for (const [key, value] of await db.iterator(rangeOf(kind)).all()) {
      const { partition, name } = parseKey(key);
      tally.remember(partition, name, value.readDoubleBE());
    }
    return tally;
  }

  of(partition: number): ReadonlyMap<string, number> {
    return this.partitions.get(partition) ?? new Map();
  }

  get(partition: number, name: string): number {
    return this.partitions.get(partition)?.get(name) ?? 0;
  }

  /** Returns the new value. */
  add(transaction: Transaction, partition: number, name: string, amount: number): number {
    const value = this.remember(partition, name, amount);
    if (amount !== 0) transaction.write(keyOf(this.kind, partition, name), encodeNumber(value));
    return value;
  }

  private remember(partition: number, name: string, amount: number): number {
    const values = this.partitions.get(partition) ?? new Map<string, number>();
    this.partitions.set(partition, values);
    addTo(this.sums, name, amount);
    return addTo(values, name, amount);
  }
}

export function encodeNumber(value: number): Buffer | undefined {
  if (value === 0) return undefined;
  const stored = Buffer.allocUnsafe(8);
  stored.writeDoubleBE(value);
  return stored;
}

export function addTo(values: Map<string, number>, name: string, amount: number): number {
  const value = (values.get(name) ?? 0) + amount;
  if (value === 0) values.delete(name);
  else values.set(name, value);
  return value;
}
