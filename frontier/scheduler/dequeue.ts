import type { Entry } from '../../backends/frontier.ts';
import type { Job } from '../../jobs/job.ts';
import { counters } from '../../schemas/counters.ts';
import { again } from '../../schemas/records/again.ts';
import { fingerprintsOf } from '../../urls/identity.ts';
import { encodeQueued } from '../queues/entry-codec.ts';
import { orderByRank, orderByTime } from '../queues/order.ts';
import { groupOf, isTimed } from '../queues/queue-kinds.ts';
import type { UrlInQueue } from '../queues/url-queue.ts';
import type { Host } from './host.ts';
import { countsAsPage } from './host-pages.ts';
import type { Dequeue } from './task-result.ts';

function entryOf({ kind, dueAt, queued }: NonNullable<Dequeue['requeue']>, origin: string, sequence: number): Entry {
  const order = isTimed(kind) ? orderByTime(dueAt, sequence) : orderByRank(0, sequence);
  return { group: groupOf(kind, queued.link.job), origin, order, payload: encodeQueued(queued) };
}

/**
 * Takes a URL out of its queue, with all that follows from that in the same write. `charged` is the job as it was when
 * the request was made. A skipped URL has none, since it used none of the job's page limits.
 */
export async function dequeue(
  host: Host,
  queued: UrlInQueue,
  { end, requeue, finalUrl }: Dequeue,
  charged?: Job,
): Promise<void> {
  const { store, jobs } = host.services;
  const { link, entry, queue } = queued;
  const counts: Record<string, number> = {};
  if (end === 'fetched' || end === 'failed') counts[counters[end](jobs.get(link.job).countedAs)] = 1;
  if (link.seed_ref && !requeue?.queued.link.seed_ref) counts[counters.seeds(link.job)] = -1;
  if (charged) {
    host.releasePage(charged, queued, end !== 'passed');
    if (end !== 'passed' && countsAsPage(queued)) counts[charged.tally] = 1;
  }
  const put = requeue ? [entryOf(requeue, entry.origin, store.nextSequence())] : [];
  const seen =
    finalUrl && finalUrl !== link.url
      ? fingerprintsOf({ ...link, again: again.never, url: finalUrl }, charged?.settings.maxDepth)
      : [];

  await store.record({ remove: [entry], put, seen, counts, notes: charged && host.notes });
  queue.removed(queued);
  for (const added of put) host.queue(added).added(added);
  host.dropEmptyQueues();
  host.wake();
}
