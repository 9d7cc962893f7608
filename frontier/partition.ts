import { LRUCache } from 'lru-cache';
import type { Frontier, Lease, QueueName, QueueSize } from '../backends/frontier.ts';
import type { JobBook } from '../jobs/job.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Verdict } from '../schemas/records/verdict.ts';
import type { ControlSettings } from '../schemas/settings/control.ts';
import type { Write } from '../schemas/topic.ts';
import { hostOf } from '../support/hosts.ts';
import type { Log } from '../support/log.ts';
import { type LinkCandidate, storeUnseen } from './admission.ts';
import { QueuedSeeds } from './queued-seeds.ts';
import { HeldLease } from './queues/held-lease.ts';
import { PartitionStore } from './queues/partition-store.ts';
import { readGroup } from './queues/queue-kinds.ts';
import { UnloadedQueues } from './queues/unloaded-queues.ts';
import { Ranker } from './ranking/ranker.ts';
import { ChangeHints } from './revisits/change-hints.ts';
import { Departures } from './scheduler/departures.ts';
import { Host, type HostServices } from './scheduler/host.ts';
import { hostNoteName, readHostNote } from './scheduler/host-note.ts';
import { LongWaits } from './scheduler/long-waits.ts';
import { PageLimits } from './scheduler/page-limits.ts';
import type { Resource, ResourceAnswer } from './scheduler/resource.ts';

const MAX_HEAD = 32;
/** The part of its share of hosts that a partition loads in one review, at most. */
const LOADED_AT_ONCE = 1 / 32;

export interface PartitionOptions extends Pick<HostServices, 'renderBacklog'> {
  frontier: Frontier;
  jobs: JobBook;
  control: ControlSettings;
  log: Log;
  /** The partition's share of the worker's memory: for hosts with work, their queues' heads, and hosts with none. */
  memory: { hosts: number; entries: number; idleBytes: number };
  /** The worker has nothing to fetch just now. */
  needsHosts(): boolean;
  /** The host may have something new to do. */
  wake(host: Host): void;
  fail(error: unknown): void;
}

export interface Admission {
  queued: Link[];
  /** For the seeds that were seen before, or are beyond a page limit. */
  answers: Write[];
}

/** One partition of the frontier while this worker holds its lease: its hosts, and what they share. */
export class Partition {
  readonly lease: HeldLease;
  readonly seeds: QueuedSeeds;
  readonly #options: PartitionOptions;
  readonly #unloaded = new UnloadedQueues();
  readonly #services: HostServices;
  readonly #changeHints: ChangeHints;
  readonly #hosts = new Map<string, Host>();
  /** Their pace and robots.txt are worth keeping, since more links often follow. */
  readonly #idleHosts: LRUCache<string, Host>;
  /** Until then another worker may have been fetching from any of its hosts. */
  readonly #takenAt: number;
  /** New hosts, whose notes are read together. */
  #unrestored: Host[] = [];

  constructor(token: Lease, validUntil: number, options: PartitionOptions) {
    const { frontier, jobs, memory, wake, fail } = options;
    this.#options = options;
    this.lease = new HeldLease(token, validUntil, fail);
    const store = new PartitionStore(frontier, this.lease);
    const limits: PageLimits = new PageLimits(store, jobs, (queue, job) => this.seeds.areAnsweredIn(queue, job));
    this.seeds = new QueuedSeeds(store, jobs, {
      watch: (job) => limits.watch(job),
      isSpent: (job) => limits.isSpent(job),
      isSpentOn: (host, job) => this.#hosts.get(host)?.pages.isSpent(job) ?? false,
    });
    this.#services = {
      jobs,
      store,
      queueStore: {
        peek: (queue, limit, after) => store.peek(queue, limit, after),
        headSize: () => Math.min(MAX_HEAD, Math.floor(memory.entries / this.#hosts.size)),
      },
      limits,
      longWaits: new LongWaits(store, options),
      departures: new Departures(),
      ranker: new Ranker(store, jobs),
      renderBacklog: options.renderBacklog,
      wake,
      idle: (host) => this.#hosts.delete(host.name) && this.#idleHosts.set(host.name, host),
    };
    this.#changeHints = new ChangeHints(store, jobs);
    this.#idleHosts = new LRUCache({ maxSize: Math.ceil(memory.idleBytes), sizeCalculation: (host) => host.bytes });
    this.#takenAt = token.epoch > 1 ? Date.now() : -Infinity;
  }

  /** The hosts in memory that have URLs queued. */
  get hosts(): ReadonlyMap<string, Host> {
    return this.#hosts;
  }

  get counters(): Readonly<Record<string, number>> {
    return this.#services.store.counters;
  }

  async load(): Promise<void> {
    const [queues] = await Promise.all([this.#services.store.load(), this.#services.ranker.load()]);
    for (const queue of queues) {
      if (this.#mustWait(queue)) this.#unloaded.add(queue, queue.size);
      else this.#loadQueue(queue);
    }
  }

  /** Queues the links that have not been seen. */
  async admit(links: Link[]): Promise<Admission> {
    const arrived = links.map((link) => this.#services.departures.arriving(link));
    const { admitted, seen } = await storeUnseen(arrived, this.#services);
    this.#added(admitted);
    this.#services.ranker.admitted(admitted.flatMap(({ ranked }) => ranked ?? []));
    const queuesOf = (url: string) => this.#hosts.get(hostOf(url))?.queues ?? [];
    for (const { link } of seen) this.#changeHints.add(link, queuesOf);
    const queued = admitted.map(({ link }) => link);
    const seeds = arrived.filter((link) => link.seed_ref);
    return { queued, answers: seeds.length > 0 ? await this.seeds.arrived(seeds, new Set(queued), Date.now()) : [] };
  }

  /** `rateShare` is the part of the host's rate that the request may count on. */
  async getResource(hostName: string, resource: Resource, rateShare: number): Promise<ResourceAnswer> {
    const host = this.#host(hostName);
    const answering = host.rendering.get(resource, rateShare, Date.now());
    host.wake();
    const answer = await answering;
    if (this.#hosts.get(hostName) === host) host.dropEmptyQueues();
    return answer;
  }

  learn(verdicts: Verdict[], now: number): void {
    for (const verdict of verdicts) this.#services.ranker.judged(verdict, now);
  }

  wakeAll(): void {
    for (const host of this.#hosts.values()) host.wake();
  }

  /** The upkeep that is due several times a second. */
  review(now: number): void {
    const { limits, longWaits, ranker } = this.#services;
    this.lease.abortIfExpired();
    if (this.lease.isOpen) this.#loadMoreHosts();
    if (this.lease.isOpen) this.lease.guard(Promise.all([limits.review(), longWaits.review(now), ranker.review(now)]));
  }

  /** Ends its requests, stores what it has learnt, and frees the lease for the next owner. */
  async handOver(): Promise<void> {
    if (this.lease.isLost) return;
    await this.lease.close();
    this.lease.guard(this.#services.ranker.review(Infinity));
    await this.#services.store.release();
  }

  /** Tells the hosts of entries that are now in the store. */
  #added(candidates: LinkCandidate[]): void {
    const touched = new Map<string, Host>();
    for (const { entry, link } of candidates) {
      if (link.priority <= 0 && this.#mustWait(entry)) {
        this.#unloaded.add(entry, 1);
        continue;
      }
      const earlier = this.#unloaded.remove(entry);
      if (earlier > 0) this.#loadQueue({ ...entry, size: earlier });
      const host = touched.get(entry.origin) ?? this.#host(hostOf(entry.origin));
      touched.set(entry.origin, host);
      host.queue(entry).added(entry);
    }
    for (const host of touched.values()) host.wake();
  }

  /** Retries and repeat visits never wait here, since they are due at set times. */
  #mustWait({ group, origin }: QueueName): boolean {
    const isFull = this.#hosts.size >= this.#options.memory.hosts;
    return isFull && readGroup(group).kind === 'ready' && !this.#hosts.has(hostOf(origin));
  }

  #loadQueue(queue: QueueSize): Host {
    const host = this.#host(hostOf(queue.origin));
    host.queue(queue).inherited(queue.size);
    return host;
  }

  /** The share may be passed while the worker has nothing to fetch, or hosts that all wait would keep the others out. */
  #loadMoreHosts(): void {
    const { memory, jobs, needsHosts } = this.#options;
    const room = needsHosts() ? Infinity : memory.hosts - this.#hosts.size;
    const hasUse = (group: string) => {
      const job = jobs.get(readGroup(group).job);
      return !job.record.paused && !this.#services.limits.isSpent(job);
    };
    // With no room, a job that has no host in memory still gets one, so that a large job cannot shut out a small one.
    const count = Math.min(room, memory.hosts * LOADED_AT_ONCE);
    const isWanted = (group: string) => hasUse(group) && (room > 0 || !this.#hasQueueIn(group));
    for (const queue of this.#unloaded.take(Math.max(1, count), isWanted)) this.#loadQueue(queue).wake();
  }

  #hasQueueIn(group: string): boolean {
    for (const { queues } of this.#hosts.values()) if (queues.some((queue) => queue.group === group)) return true;
    return false;
  }

  #host(name: string): Host {
    let host = this.#hosts.get(name) ?? this.#idleHosts.get(name);
    if (!host) {
      host = new Host(name, this.#services);
      host.pace.inherited(this.#takenAt);
      if (this.#unrestored.push(host) === 1) this.lease.guard(Promise.resolve().then(() => this.#restoreHosts()));
    }
    this.#idleHosts.delete(name);
    this.#hosts.set(name, host);
    return host;
  }

  async #restoreHosts(): Promise<void> {
    const hosts = this.#unrestored;
    this.#unrestored = [];
    const notes = await this.#services.store.notes(hosts.map(({ name }) => hostNoteName(name)));
    for (const [index, host] of hosts.entries()) {
      host.restore(readHostNote(notes[index]));
      this.#services.longWaits.notice(host, Date.now());
      host.wake();
    }
  }
}
