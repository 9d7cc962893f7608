import { LRUCache } from 'lru-cache';
import type { QueueSize } from '../frontier.ts';
import { parseQueueKey } from '../queue-key.ts';
import type { Database } from './database.ts';
import { KIND, keyOf, parseKey, partitionRange, rangeOf } from './keys.ts';
import type { Transaction } from './level-store.ts';
import { scanInBatches } from './scan.ts';
import { addTo, encodeNumber } from './tally.ts';

const MAX_RECENT = 20_000;

async function* sizesIn(db: Database, range: { gte: Buffer; lt: Buffer }): AsyncGenerator<QueueSize[]> {
  for await (const rows of scanInBatches(db, range))
    yield rows.map(([key, value]) => ({ ...parseQueueKey(parseKey(key).name), size: value.readDoubleBE() }));
}

/** How many entries each queue has. There may be millions of queues, so memory holds only the recent ones and each group's sum. */
export class QueueSizes {
  readonly byGroup = new Map<string, number>();
  private readonly recent = new LRUCache<string, number>({ max: MAX_RECENT });

  private constructor(private readonly db: Database) {}

  static async load(db: Database): Promise<QueueSizes> {
    const sizes = new QueueSizes(db);
    for await (const queues of sizesIn(db, rangeOf(KIND.queueSize)))
      for (const { group, size } of queues) addTo(sizes.byGroup, group, size);
    return sizes;
  }

  /** As committed. */
  async list(partition: number): Promise<QueueSize[]> {
    const range = partitionRange(KIND.queueSize, partition);
    const batches: QueueSize[][] = [];
    for await (const queues of sizesIn(this.db, range)) batches.push(queues);
    return batches.flat();
  }

  get(transaction: Transaction, partition: number, queue: string): number {
    const known = this.recent.get(`${partition} ${queue}`);
    if (known !== undefined) return known;
    const key = keyOf(KIND.queueSize, partition, queue);
    return (transaction.has(key) ? transaction.get(key) : this.db.getSync(key))?.readDoubleBE() ?? 0;
  }

  /** Returns the new size. */
  add(transaction: Transaction, partition: number, queue: string, amount: number): number {
    const size = this.get(transaction, partition, queue) + amount;
    this.recent.set(`${partition} ${queue}`, size);
    if (amount !== 0) transaction.set(keyOf(KIND.queueSize, partition, queue), encodeNumber(size));
    addTo(this.byGroup, parseQueueKey(queue).group, amount);
    return size;
  }
}
