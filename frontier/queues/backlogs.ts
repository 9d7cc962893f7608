import type { Frontier, QueueSize } from '../../backends/frontier.ts';
import { hostOf } from '../../support/hosts.ts';
import type { Backlog } from '../scheduler/estimate.ts';
import { isFirstFetch, readGroup } from './queue-kinds.ts';

/** For each job. A list of a million hosts would not fit beside the crawl. */
const LISTED_HOSTS = 12_000;

export interface JobBacklog {
  listed: Backlog[];
  /** The sums for the hosts with the shortest queues, if the job has too many to list. */
  others: { hosts: number; urls: number };
}

/** By job. */
export type Backlogs = Map<string, JobBacklog>;

function urlsByJobAndHost(queues: QueueSize[]): Map<string, Map<string, number>> {
  const byJob = new Map<string, Map<string, number>>();
  for (const { group, origin, size } of queues) {
    const [{ kind, job }, host] = [readGroup(group), hostOf(origin)];
    if (!isFirstFetch(kind)) continue;
    const byHost = byJob.get(job) ?? new Map<string, number>();
    byJob.set(job, byHost.set(host, (byHost.get(host) ?? 0) + size));
  }
  return byJob;
}

/** How many URLs wait for their first fetch on each host. The `named` hosts are listed however short their queues. */
export async function readBacklogs(frontier: Frontier, partitions: number, named: string[] = []): Promise<Backlogs> {
  const backlogs: Backlogs = new Map();
  const isNamed = new Set(named);
  // A host is in one partition only.
  for (let partition = 0; partition < partitions; partition++) {
    for (const [job, byHost] of urlsByJobAndHost(await frontier.queues(partition))) {
      const { listed, others } = backlogs.get(job) ?? { listed: [], others: { hosts: 0, urls: 0 } };
      backlogs.set(job, { listed, others });
      for (const [rank, [host, urls]] of [...byHost].sort((a, b) => b[1] - a[1]).entries()) {
        if (rank < LISTED_HOSTS / partitions || isNamed.has(host)) listed.push({ host, urls });
        else Object.assign(others, { hosts: others.hosts + 1, urls: others.urls + urls });
      }
    }
  }
  return backlogs;
}

/** The listed hosts of one job, or of all if `job` is empty. */
export function backlogByHost(backlogs: Backlogs, job: string): Map<string, number> {
  const byHost = new Map<string, number>();
  for (const [name, { listed }] of backlogs) {
    if (job && name !== job) continue;
    for (const { host, urls } of listed) byHost.set(host, (byHost.get(host) ?? 0) + urls);
  }
  return byHost;
}
