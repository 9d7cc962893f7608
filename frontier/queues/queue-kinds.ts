/**
 * `ready` URLs are ordered by rank, and a scheduled job's standing seeds by arrival. The others wait for a time, and are
 * ordered by it. `poll` holds the repeat visits to feeds, sitemaps and seeds, and `revisit` all the others.
 */
export type QueueKind = 'ready' | 'retry' | 'revisit' | 'poll' | 'seed';

export const isFirstFetch = (kind: QueueKind): boolean => kind === 'ready' || kind === 'retry';

export const isPeriodic = (kind: QueueKind): boolean => kind === 'revisit' || kind === 'poll';

export const isTimed = (kind: QueueKind): boolean => kind === 'retry' || isPeriodic(kind);

/** The store counts queues by group: all of one job's queues of one kind. */
export const groupOf = (kind: QueueKind, job: string): string => `${kind}/${job}`;

export function readGroup(group: string): { kind: QueueKind; job: string } {
  const [kind, job = ''] = group.split('/');
  return { kind: kind as QueueKind, job };
}
