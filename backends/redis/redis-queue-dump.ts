/**
 * Redis has no snapshot to read from, and an entry that a worker moves could slip behind a scan. But an entry moves only
 * among the queues of its own job and origin. So those are read together, in one call, which copies any that is too long
 * for one answer.
 */
import { randomUUID } from 'node:crypto';
import { WeirError } from '../../support/errors.ts';
import type { Entry, QueueSize } from '../frontier.ts';
import { ORDER_BYTES, parseQueueKey, readOrder } from '../queue-key.ts';
import type { RedisStore } from './redis-store.ts';

const PAGE_ENTRIES = 5_000;

type Site = [job: string, origin: string];

/** A group's name ends in its job's. */
function* sitesInBatches(queues: QueueSize[]): Generator<Site[]> {
  const sites = new Map<string, { site: Site; size: number }>();
  for (const { group, origin, size } of queues) {
    const site: Site = [group.slice(group.lastIndexOf('/') + 1), origin];
    sites.set(site.join(' '), { site, size: size + (sites.get(site.join(' '))?.size ?? 0) });
  }
  let [batch, entries]: [Site[], number] = [[], 0];
  for (const { site, size } of sites.values()) {
    batch.push(site);
    entries += size;
    if (entries < PAGE_ENTRIES) continue;
    yield batch;
    [batch, entries] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

function entriesOf(queue: string, members: Buffer[]): Entry[] {
  const name = parseQueueKey(queue);
  return members.map((member) => ({ ...name, order: readOrder(member, 0), payload: member.subarray(ORDER_BYTES) }));
}

async function* readCopy(store: RedisStore, copies: string, queue: string, size: number): AsyncGenerator<Entry[]> {
  // The page after the last full one deletes the copy.
  for (let from = 0; from <= size; from += PAGE_ENTRIES) {
    const members = await store.read<Buffer[]>(['readCopy', copies + queue, from, PAGE_ENTRIES]);
    if (members.length < Math.min(PAGE_ENTRIES, size - from))
      throw new WeirError(`${store.name} lost its copy of the queue ${queue} while that was being read.`);
    yield entriesOf(queue, members);
  }
}

export async function* dumpQueues(store: RedisStore, partition: number, queues: QueueSize[]): AsyncGenerator<Entry[]> {
  const copies = `dump:${randomUUID()}:`;
  for (const sites of sitesInBatches(queues)) {
    const words = ['readQueues', partition, copies, sites.length, ...sites.flat()];
    const found = await store.read<[queue: Buffer, size: number, members: Buffer[]][]>(words);
    yield found.flatMap(([queue, , members]) => entriesOf(String(queue), members));
    for (const [queue, size, members] of found)
      if (members.length === 0) yield* readCopy(store, copies, String(queue), size);
  }
}
