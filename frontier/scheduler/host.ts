import type { QueueName } from '../../backends/frontier.ts';
import { HEALTHY } from '../../control/host-breaker.ts';
import { type Ceilings, HostPace } from '../../control/host-pace.ts';
import { RetryBudget } from '../../control/retry.ts';
import type { Job, JobBook } from '../../jobs/job.ts';
import { domainOf } from '../../support/hosts.ts';
import type { HeldLease } from '../queues/held-lease.ts';
import type { PartitionStore } from '../queues/partition-store.ts';
import { isFirstFetch, isPeriodic } from '../queues/queue-kinds.ts';
import { type QueueStore, type UrlInQueue, UrlQueue } from '../queues/url-queue.ts';
import { lowShareOf } from '../ranking/priority.ts';
import type { Ranker } from '../ranking/ranker.ts';
import { isSeedOrigin } from '../seed-origins.ts';
import type { Departures } from './departures.ts';
import { FollowUps } from './follow-ups.ts';
import { askGates, type Need } from './gates.ts';
import { type HostNote, hostNoteName } from './host-note.ts';
import { countsAsPage, HostPages } from './host-pages.ts';
import { HostQueues } from './host-queues.ts';
import { HostRendering } from './host-rendering.ts';
import { HostSites } from './host-sites.ts';
import type { LongWaits } from './long-waits.ts';
import type { PageLimits } from './page-limits.ts';
import type { Site } from './site.ts';
import type { HostView, Request, Skip, SkipCause } from './task.ts';

/** How soon a job that waits for the browser looks again. */
const BROWSER_BEHIND_MS = 500;

/** What the hosts of one partition have in common. */
export interface HostServices {
  readonly jobs: JobBook;
  readonly store: PartitionStore;
  readonly queueStore: QueueStore;
  readonly limits: PageLimits;
  readonly longWaits: LongWaits;
  readonly departures: Departures;
  readonly ranker: Ranker;
  readonly renderBacklog: { readonly isFull: boolean };
  /** The host may have something new to do. */
  wake(host: Host): void;
  /** The host has no URLs left. */
  idle(host: Host): void;
}

/** A task, or else the time to ask again. Infinity means that the host will be woken. */
type Next = Request | Skip | number;

/** A host name's queues, over all its origins and jobs, and the one pace that they share. It picks what goes next. */
export class Host implements HostView {
  readonly name: string;
  readonly domain: string;
  readonly services: HostServices;
  readonly pace = new HostPace();
  readonly retries = new RetryBudget();
  readonly pages = new HostPages();
  readonly followUps = new FollowUps();
  /** Kept by the scheduler. */
  scheduledAt = Infinity;

  readonly #sites = new HostSites();
  readonly #queues = new HostQueues();
  /** Nothing is sent until the stored note has been read, since it may hold a Retry-After or a Crawl-delay. */
  #isRestored = false;
  #notedDelayMs = 0;
  #retriedAt = 0;
  #rendering?: HostRendering;

  constructor(name: string, services: HostServices) {
    this.name = name;
    this.domain = domainOf(name);
    this.services = services;
  }

  get queues(): readonly UrlQueue[] {
    return this.#queues.all;
  }

  get rendering(): HostRendering {
    this.#rendering ??= new HostRendering(this, this.#sites, this.services.jobs);
    return this.#rendering;
  }

  get lease(): HeldLease {
    return this.services.store.lease;
  }

  get signal(): AbortSignal {
    return this.lease.signal;
  }

  get crawlDelayMs(): number {
    return this.#sites.crawlDelayMs ?? this.#notedDelayMs;
  }

  /** Roughly what it costs to remember the host while it has no work. */
  get bytes(): number {
    return 2000 + 4 * this.#sites.bytes;
  }

  /** Its note, as a change to the store. */
  get notes(): Record<string, string> {
    const { heldUntil, breaker } = this.pace;
    const note: HostNote = {
      heldUntil,
      crawlDelayMs: this.crawlDelayMs || undefined,
      breaker: breaker === HEALTHY ? undefined : breaker,
      pages: this.pages.done,
    };
    return { [hostNoteName(this.name)]: JSON.stringify(note) };
  }

  restore({ heldUntil, crawlDelayMs = 0, breaker = HEALTHY, pages }: HostNote): void {
    this.pace.breaker = breaker;
    this.pace.heldUntil = heldUntil;
    this.pages.restore(pages);
    this.#notedDelayMs = crawlDelayMs;
    if (crawlDelayMs > 0) this.pace.inherited(Date.now());
    this.#isRestored = true;
  }

  wake(): void {
    if (this.lease.isOpen) this.services.wake(this);
  }

  isSeedOrigin(job: Job, origin: string): Promise<boolean> {
    const answer = isSeedOrigin(this.services.store, job, origin);
    this.lease.guard(answer);
    return answer.catch(() => false);
  }

  queue(name: QueueName): UrlQueue {
    return this.#queues.find(name) ?? this.#queues.add(new UrlQueue(name, this.services.queueStore, () => this.wake()));
  }

  dropEmptyQueues(): void {
    this.#queues.dropEmpty();
    if (this.queues.length === 0 && !this.#rendering?.hasResources) this.services.idle(this);
  }

  /** Jobs share a host, so the strictest of those with work on it sets the limits. */
  ceilings(): Ceilings {
    const ceilings = { maxRate: Infinity, maxConnections: Infinity, crawlDelayMs: this.crawlDelayMs };
    for (const queue of this.queues) {
      const job = this.services.jobs.get(queue.job).onHost(this.name);
      if (queue.waiting === queue.size && this.#isDormant(queue, job)) continue;
      const { maxRate, maxConnections } = job.limitsFor(this.name);
      ceilings.maxRate = Math.min(ceilings.maxRate, maxRate);
      ceilings.maxConnections = Math.min(ceilings.maxConnections, maxConnections);
    }
    return this.#rendering?.within(ceilings) ?? ceilings;
  }

  /** The queue that is likely to give the next request, by which the host takes its place among the ready ones. */
  foremostQueue(now: number): UrlQueue | undefined {
    const isActive = ({ job, kind }: UrlQueue) => kind !== 'seed' && !this.services.jobs.get(job).record.paused;
    return this.queues.find((queue) => isActive(queue) && queue.availableAt() <= now) ?? this.queues[0];
  }

  next(now: number): Next {
    if (!this.#isRestored) return Infinity;
    const followUp = this.#nextFollowUp(now);
    if (followUp) return followUp;

    const forPage = this.#rendering?.next(now, (job) => this.followUps.stalledUntil(job)) ?? Infinity;
    if (typeof forPage !== 'number' || this.#rendering?.isFull) return forPage;

    let soonest = forPage;
    for (const queue of this.#queues.inTurn(this.retries.hasRoom)) {
      const job = this.services.jobs.get(queue.job).onHost(this.name);
      const next = this.#nextOf(queue, job, now);
      if (typeof next !== 'number') {
        this.#queues.hadTurn(queue, next.kind === 'url' ? job : undefined);
        return next;
      }
      soonest = Math.min(soonest, next, job.roundEndsAt);
    }
    return soonest;
  }

  /** Ends a URL's hold on the job's page limits. `counts` is false if it did not end as a page. */
  releasePage(job: Job, queued: UrlInQueue, counts: boolean): void {
    if (!countsAsPage(queued)) return;
    this.pages.ended(job, counts);
    if (!counts) this.services.limits.giveBack(job);
  }

  /** Whether the queue can give no request until a setting changes. */
  #isDormant({ kind }: UrlQueue, job: Job): boolean {
    if (kind === 'seed' || job.record.paused) return true;
    if (isPeriodic(kind)) return !job.settings.revisit;
    return isFirstFetch(kind) && (this.pages.isSpent(job) || this.services.limits.isSpent(job));
  }

  /** A job sends nothing to the host while it is paused, or waits for a free proxy. */
  #blockedUntil(job: Job): number {
    return job.record.paused || job.limitsFor(this.name).paused ? Infinity : this.followUps.stalledUntil(job.name);
  }

  /** It may have waited long, so what has been paused or forgotten since is checked again. */
  #nextFollowUp(now: number): Request | Skip | undefined {
    const { jobs } = this.services;
    const request = this.followUps.take(({ job }) => this.#blockedUntil(jobs.get(job.name).onHost(this.name)) <= now);
    if (request?.kind === 'resource' && request.resource.signal.aborted) return this.#nextFollowUp(now);
    const by = request?.kind === 'url' && jobs.forgetList.covering(request.url);
    if (!by) return request;
    this.releasePage(request.job, request.queued, false);
    return this.#skip(request.queued, { reason: 'forgotten', by });
  }

  #nextOf(queue: UrlQueue, job: Job, now: number): Next {
    // Asked before the queue is, so that a paused job's URLs are not read into memory.
    const blockedUntil = this.#blockedUntil(job);
    if (blockedUntil > now) return blockedUntil;
    const dueAt = queue.availableAt();
    if (dueAt === Infinity) return Infinity;
    if (this.services.renderBacklog.isFull && job.settings.render !== 'never') return now + BROWSER_BEHIND_MS;

    const { jobs, ranker } = this.services;
    const queued = queue.first({ allowLowRank: lowShareOf(job.settings) > 0 });
    const site = this.#sites.get(queue.origin, job.settings.userAgent);
    const gate = askGates({
      link: queued.link,
      queueKind: queue.kind,
      dueAt,
      job,
      site,
      host: this,
      ranker,
      forgotten: jobs.forgetList,
      hostPages: this.pages.used(job),
      downSince: this.pace.givenUpSince(now),
      retriedAt: this.#retriedAt,
      now,
    });
    if (gate.answer === 'skip') return this.#skip(queued, gate.cause);
    if (gate.answer === 'go') return this.#request(queued, site, job);
    return (gate.need && this.#meet(gate.need, queued, site, job, now)) ?? gate.until;
  }

  #skip(queued: UrlInQueue, cause: SkipCause): Skip {
    queued.queue.take(queued);
    return { kind: 'skip', host: this, queued, cause };
  }

  #request(queued: UrlInQueue, site: Site, job: Job): Next {
    const { queue, link } = queued;
    if (!this.#hasPageLeft(queue, job, countsAsPage(queued))) return Infinity;
    if (countsAsPage(queued)) this.pages.started(job);
    queue.take(queued);
    if (queue.kind === 'ready') queue.oweLowRanks(lowShareOf(job.settings));
    const cookies = this.services.departures.cookiesFor(link);
    return { kind: 'url', host: this, site, job, url: link.url, hops: link.hops, queued, cookies };
  }

  /** Does what a waiting URL needs. Returns what comes next, if that is not simply the wait. */
  #meet(need: Need, { queue, link }: UrlInQueue, site: Site, job: Job, now: number): Next | undefined {
    switch (need) {
      case 'park':
        this.services.limits.park(this);
        return undefined;
      case 'host-trial':
        this.#retriedAt = link.found_at;
        this.#sites.reconsider();
        this.pace.endCoolDown(now);
        return undefined;
      case 'better-url':
        return queue.cancelLowTurn() ? now : undefined;
      default: {
        if (!this.#hasPageLeft(queue, job, false)) return undefined;
        const url = site.asking(need, now);
        return { kind: need, host: this, site, job, url, hops: 0, guessed: link.bare };
      }
    }
  }

  /** Sitemaps and site files use up none of `maxPages`, but they are not worth a request once it is reached. */
  #hasPageLeft(queue: UrlQueue, job: Job, reserve: boolean): boolean {
    const { limits } = this.services;
    if (!isFirstFetch(queue.kind)) return true;
    if (!limits.take(job, this)) return false;
    if (!reserve) limits.giveBack(job);
    return true;
  }
}
