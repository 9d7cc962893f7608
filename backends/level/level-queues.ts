import { LRUCache } from 'lru-cache';
import type { Entry, QueueName, QueueSize } from '../frontier.ts';
import { ORDER_BYTES, queueKey, readOrder } from '../queue-key.ts';
import type { Database } from './database.ts';
import { entryKey, queueEndKey } from './keys.ts';
import type { Step, Transaction } from './level-store.ts';
import { QueueSizes } from './queue-sizes.ts';
import { scan } from './scan.ts';

const EMPTY = Buffer.alloc(0);
/** A queue with no floor is scanned from its start, which is only slower. */
const MAX_FLOORS = 20_000;

const rangeName = (partition: number, queue: string) => `${partition} ${queue}`;

/** The frontier's queues. Their entries are on disk, in order. */
export class LevelQueues {
  /** An order that no entry of the queue is below. Scans start there, past the tombstones of what has been removed. */
  private readonly floors = new LRUCache<string, { order: number }>({ max: MAX_FLOORS });

  private constructor(
    private readonly db: Database,
    private readonly sizes: QueueSizes,
  ) {}

  static async load(db: Database): Promise<LevelQueues> {
    return new LevelQueues(db, await QueueSizes.load(db));
  }

  list(partition: number): Promise<QueueSize[]> {
    return this.sizes.list(partition);
  }

  groups(): Record<string, number> {
    return Object.fromEntries(this.sizes.byGroup);
  }

  change(transaction: Transaction, partition: number, remove: Entry[], put: Entry[]): void {
    const effects = new Map<string, { growth: number; lowestPut: number }>();
    const write = (entry: Entry, value: Buffer | undefined) => {
      const queue = queueKey(entry);
      const effect = effects.get(queue) ?? { growth: 0, lowestPut: Infinity };
      effects.set(queue, effect);
      effect.growth += value ? 1 : -1;
      if (value) effect.lowestPut = Math.min(effect.lowestPut, entry.order);
      transaction.write(entryKey(partition, queue, entry.order), value);
    };
    for (const entry of remove) write(entry, undefined);
    for (const entry of put) write(entry, entry.payload);

    for (const [queue, { growth, lowestPut }] of effects) {
      const range = rangeName(partition, queue);
      const size = this.sizes.add(transaction, partition, queue, growth);
      const isNew = size === growth;
      transaction.changed.add(range);
      if (size === 0 || isNew) transaction.write(queueEndKey(partition, queue), size === 0 ? undefined : EMPTY);
      const floor = isNew ? Infinity : (this.floors.get(range)?.order ?? 0);
      if (size === 0) this.floors.delete(range);
      else if (lowestPut < Infinity) this.floors.set(range, { order: Math.min(floor, lowestPut) });
    }
  }

  peek(partition: number, name: QueueName, limit: number, after: number): Step<Entry[]> {
    const queue = queueKey(name);
    const range = rangeName(partition, queue);
    const run = async (transaction: Transaction) => {
      if (this.sizes.get(transaction, partition, queue) === 0) return [];
      const floor = this.floors.get(range) ?? { order: 0 };
      this.floors.set(range, floor);
      const gte = entryKey(partition, queue, Math.max(floor.order, after + 1));
      const found = await scan(this.db, { gte, lt: queueEndKey(partition, queue), limit });
      const { group, origin } = name;
      const entries = found.map(([key, payload]) => ({
        group,
        origin,
        order: readOrder(key, key.length - ORDER_BYTES),
        payload,
      }));
      // A put since the scan began has replaced `floor` with another object, which this leaves alone.
      if (after < floor.order && entries[0]) floor.order = entries[0].order;
      return entries;
    };
    return { scans: range, weight: limit, run };
  }
}
