import { type Candidate, FencedError } from '../backends/frontier.ts';
import type { Link } from '../schemas/records/link.ts';
import { originOf } from '../support/hosts.ts';
import { encodeQueued } from './entry-codec.ts';
import { fingerprintOf } from './identity.ts';
import type { Leases } from './leases.ts';
import type { Partition } from './partition.ts';
import { rankOf } from './priority.ts';
import { orderByRank, shelfOf } from './shelves.ts';

function candidateOf(link: Link, partition: Partition): Candidate {
  const entry = {
    shelf: shelfOf('ready', link.job),
    origin: originOf(link.url),
    order: orderByRank(rankOf(link), partition.nextSequence()),
    payload: encodeQueued({ link, spent: 0, history: [] }),
  };
  return { fingerprint: fingerprintOf(link), entry };
}

/**
 * Queues the links that have not been seen, and returns them. It never waits on fetching. If the partition has moved
 * to another worker it does nothing, since the bus gives that worker the same links.
 */
export async function admit(links: Link[], number: number, leases: Leases): Promise<Link[] | undefined> {
  for (let partition = await leases.open(number); partition; partition = await leases.open(number)) {
    const holder = partition;
    const candidates = links.map((link) => candidateOf(link, holder));
    try {
      const isNew = await partition.frontier.admit(partition.lease, candidates);
      partition.added(candidates.filter((_, index) => isNew[index]).map(({ entry }) => entry));
      return links.filter((_, index) => isNew[index]);
    } catch (error) {
      if (!(error instanceof FencedError)) throw error;
      partition.lose();
    }
  }
  return undefined;
}
