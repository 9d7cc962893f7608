import { backlogByHost, readBacklogs } from '../../frontier/queues/backlogs.ts';
import { type HostNote, hostNoteName, readHostNote } from '../../frontier/scheduler/host-note.ts';
import type { Job } from '../../jobs/job.ts';
import { partitionOfHost } from '../../monitor/explain/host-pace.ts';
import { readFailures } from '../../monitor/failing-hosts.ts';
import { readDecidedRates, readOverallRate, readRealRates } from '../../monitor/host-rates.ts';
import type { Sources } from '../../monitor/sources.ts';
import type { Heartbeat } from '../../schemas/records/heartbeat.ts';
import type { FailingHost, HostQueue } from './facts.ts';

/** Only the longest queues are looked into. The other hosts are taken to go at their `maxRate`. */
const MEASURED_HOSTS = 300;

export interface HostFacts {
  queuesOf(job: Job): HostQueue[];
  failing: FailingHost[];
  rate?: number;
}

async function readNotes(sources: Sources, hosts: string[]): Promise<Map<string, HostNote>> {
  const notes = new Map<string, HostNote>();
  for (const partition of new Set(hosts.map((host) => partitionOfHost(sources, host)))) {
    const own = hosts.filter((host) => partitionOfHost(sources, host) === partition);
    const stored = await sources.frontier.notes(partition, own.map(hostNoteName));
    for (const [index, host] of own.entries()) notes.set(host, readHostNote(stored[index]));
  }
  return notes;
}

/** `workers` are the live ones. `job` is empty for all jobs. */
export async function readHostFacts(
  sources: Sources,
  job: string,
  workers: Heartbeat[],
  now: number,
): Promise<HostFacts> {
  const { warehouse, frontier, records, settings } = sources;
  const failures = await readFailures(warehouse, job);
  const failingHosts = failures.map(({ host }) => host);
  const backlogs = await readBacklogs(frontier, records.bus.partitions, failingHosts);
  const queued = backlogByHost(backlogs, job);
  const longest = [...queued].sort((a, b) => b[1] - a[1]).slice(0, MEASURED_HOSTS);
  const hosts = [...new Set([...longest.map(([host]) => host), ...failingHosts])];
  const isMoving = workers.length > 0 && queued.size > 0;
  const [notes, real, decided, rate] = await Promise.all([
    readNotes(sources, hosts),
    isMoving ? readRealRates(warehouse, hosts, workers, now) : undefined,
    isMoving ? readDecidedRates(warehouse, hosts, now) : undefined,
    isMoving && queued.size > MEASURED_HOSTS ? readOverallRate(warehouse, job, workers, now) : undefined,
  ]);
  const heldUntilOf = (host: string) =>
    Math.max(notes.get(host)?.heldUntil ?? 0, notes.get(host)?.breaker?.open?.until ?? 0);

  function queueOf(owner: Job, host: string, urls: number): HostQueue {
    const { maxRate, paused } = owner.limitsFor(host);
    const { crawlDelayMs = 0, pages = {} } = notes.get(host) ?? {};
    const room = (owner.settings.maxPagesPerHost ?? Infinity) - (pages[owner.tally] ?? 0);
    const limits = [paused ? 0 : maxRate, 1000 / crawlDelayMs, decided?.get(host), real?.get(host)];
    return {
      host,
      urls: Math.max(0, Math.min(urls, room)),
      rate: Math.min(...limits.map((limit) => limit ?? Infinity)),
      heldUntil: heldUntilOf(host),
    };
  }

  function queuesOf(owner: Job): HostQueue[] {
    const { listed = [], others } = backlogs.get(owner.name) ?? {};
    const queues = listed.map(({ host, urls }) => queueOf(owner, host, urls));
    if (!others?.hosts) return queues;
    const { maxRate, maxPagesPerHost = Infinity } = owner.settings;
    const urls = Math.min(others.urls, others.hosts * maxPagesPerHost);
    return [...queues, { host: 'the other hosts', urls, rate: others.hosts * maxRate, heldUntil: 0 }];
  }

  return {
    rate,
    queuesOf,
    failing: failures.map((failure) => ({
      ...failure,
      queued: queued.get(failure.host) ?? 0,
      rate: real?.get(failure.host),
      heldUntil: heldUntilOf(failure.host) > now ? heldUntilOf(failure.host) : undefined,
      givesUpAfterMs: failure.isRobots ? settings.control.robotsGiveUp : settings.control.hostGiveUp,
    })),
  };
}
