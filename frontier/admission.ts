import type { Candidate } from '../backends/frontier.ts';
import { again, isKnown, isRefetch, isStandingSeed } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { originOf } from '../support/hosts.ts';
import { fingerprintsOf } from '../urls/identity.ts';
import { queuedMarkOf } from './queued-seeds.ts';
import { encodeQueued } from './queues/entry-codec.ts';
import { orderByRank, orderByTime } from './queues/order.ts';
import { groupOf, type QueueKind } from './queues/queue-kinds.ts';
import type { RankedLink } from './ranking/ranker.ts';
import { queueKindOfVisit } from './revisits/revisit.ts';
import type { HostServices } from './scheduler/host.ts';
import { seedOriginMarks } from './seed-origins.ts';

type Services = Pick<HostServices, 'jobs' | 'store' | 'ranker'>;

export interface LinkCandidate extends Candidate {
  link: Link;
  /** The other links to the same URL that this one makes needless, such as those with fewer steps left. */
  implied: bigint[];
  ranked?: RankedLink;
}

function placeOf(link: Link, { store, ranker }: Services): { kind: QueueKind; order: number; ranked?: RankedLink } {
  const sequence = store.nextSequence();
  if (isStandingSeed(link)) return { kind: 'seed', order: orderByRank(0, sequence) };
  if (link.visit) return { kind: queueKindOfVisit(link), order: orderByTime(link.visit.due_at, sequence) };
  const ranked = ranker.rank(link, Date.now());
  return { kind: 'ready', order: orderByRank(ranked.rank, sequence), ranked };
}

/** What the seen set holds for an ordinary link to the same URL. */
const plainFingerprintsOf = (link: Link, { jobs }: Services): bigint[] =>
  fingerprintsOf({ ...link, again: again.never }, jobs.get(link.job).settings.maxDepth);

function candidateOf(link: Link, services: Services): LinkCandidate {
  const { kind, order, ranked } = placeOf(link, services);
  const { maxDepth } = services.jobs.get(link.job).settings;
  const [fingerprint, ...implied] = fingerprintsOf(link, maxDepth);
  // The URL may be new to the job, and must then not be fetched once more when a page links to it.
  if (isRefetch(link)) implied.push(...plainFingerprintsOf(link, services));
  const entry = {
    group: groupOf(kind, link.job),
    origin: originOf(link.url),
    order,
    payload: encodeQueued({ link, spent: 0, history: [] }),
  };
  return { link, fingerprint, mark: link.seed_ref ? queuedMarkOf(link) : undefined, implied, entry, ranked };
}

/** Gives each link its queue and its place there, and stores those that the seen set does not have. */
export async function storeUnseen(
  links: Link[],
  services: Services,
): Promise<{ admitted: LinkCandidate[]; seen: LinkCandidate[] }> {
  const all = links.filter((link) => !isKnown(link)).map((link) => candidateOf(link, services));
  const known = links.filter(isKnown).flatMap((link) => plainFingerprintsOf(link, services));
  const implied = new Set([...known, ...all.flatMap((candidate) => candidate.implied)]);
  const candidates = all.filter(({ fingerprint }) => !implied.has(fingerprint));
  const isNew = await services.store.admit(candidates, [...implied, ...seedOriginMarks(links)]);
  return {
    admitted: candidates.filter((_, index) => isNew[index]),
    seen: candidates.filter((_, index) => !isNew[index]),
  };
}
