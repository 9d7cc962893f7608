import { readShelf } from '../../frontier/shelves.ts';
import type { Sources } from '../../monitor/sources.ts';
import { hostOf } from '../../support/hosts.ts';

/** The URLs that wait on each host, for one job or all. */
export async function readBacklog({ frontier, records }: Sources, job: string): Promise<Map<string, number>> {
  const backlog = new Map<string, number>();
  for (let partition = 0; partition < records.bus.partitions; partition++) {
    for (const { shelf, origin, size } of await frontier.queues(partition)) {
      const queue = readShelf(shelf);
      if (queue.lane === 'revisit' || (job && queue.job !== job)) continue;
      const host = hostOf(origin);
      backlog.set(host, (backlog.get(host) ?? 0) + size);
    }
  }
  return backlog;
}
