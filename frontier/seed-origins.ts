/**
 * A job's credentials go only to its seeds' origins. A link's `seed` cannot tell which those are, since it follows a
 * seed's redirect to any host. So each seed leaves a mark for its origin in the seen set. The mark is in the partition
 * that fetches from that origin, however the seed was published and however many seeds there are.
 */
import type { Job } from '../jobs/job.ts';
import { isAskedAgain, isRefetch } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { originOf } from '../support/hosts.ts';
import { hash64 } from '../urls/identity.ts';
import type { PartitionStore } from './queues/partition-store.ts';

const markOf = (job: string, round: string, origin: string): string => `seed-origin ${job} ${round} ${origin}`;

export const isGivenSeed = (link: Link): boolean =>
  link.parent === null && link.hops === 0 && (!isAskedAgain(link) || isRefetch(link));

export const seedOriginMarks = (links: Link[]): bigint[] =>
  Array.from(
    new Set(links.filter(isGivenSeed).map(({ job, round, url }) => markOf(job, round, originOf(url)))),
    hash64,
  );

/** Seeds that 0.1.0 admitted left no mark. The job's roots name their hosts and ports, but not their schemes. */
function isSecureRoot({ settings, record }: Job, origin: string): boolean {
  if (!origin.startsWith('https://') || (settings.scope !== 'host' && settings.scope !== 'prefix')) return false;
  const authority = origin.slice('https://'.length);
  return record.roots.some((root) => root === authority || root.startsWith(`${authority}/`));
}

/** Whether one of the job's seeds is on this origin, or on its http form. */
export async function isSeedOrigin(store: Pick<PartitionStore, 'hasSeen'>, job: Job, origin: string): Promise<boolean> {
  const forms = [origin, origin.replace(/^https:/, 'http:')];
  const marked = await store.hasSeen(forms.map((form) => hash64(markOf(job.name, job.round, form))));
  return marked.includes(true) || isSecureRoot(job, origin);
}
