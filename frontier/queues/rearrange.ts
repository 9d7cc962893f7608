import type { Entry } from '../../backends/frontier.ts';
import type { PartitionStore } from './partition-store.ts';
import type { UrlInQueue, UrlQueue } from './url-queue.ts';

export const REARRANGED_AT_ONCE = 256;

/**
 * Moves those of a queue's next entries beyond `after` for which `placeOf` gives a new place, in one write. Returns
 * where to go on, or undefined at the queue's end.
 */
export async function rearrange(
  store: PartitionStore,
  queue: UrlQueue,
  after: number,
  placeOf: (queued: UrlInQueue) => Pick<Entry, 'order' | 'payload'> | undefined,
): Promise<number | undefined> {
  const moved: UrlInQueue[] = [];
  const put: Entry[] = [];
  const last = await queue.browse(REARRANGED_AT_ONCE, after, (queued) => {
    // A host drops a queue that runs empty. What is stored under its name after that belongs to a new one.
    const place = store.lease.isOpen && !store.isScanned && queue.size > 0 && placeOf(queued);
    if (!place) return;
    // Taken like a URL that is being fetched, so that nothing else gets it while it moves.
    queue.take(queued);
    moved.push(queued);
    put.push({ ...queued.entry, ...place });
  });
  if (put.length > 0) {
    await store.record({ remove: moved.map(({ entry }) => entry), put });
    for (const queued of moved) queue.removed(queued);
    for (const entry of put) queue.added(entry);
    queue.wakeHost();
  }
  return store.lease.isOpen ? last : undefined;
}
