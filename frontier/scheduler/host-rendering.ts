import type { Ceilings } from '../../control/host-pace.ts';
import type { JobBook } from '../../jobs/job.ts';
import { originOf } from '../../support/hosts.ts';
import type { HostSites } from './host-sites.ts';
import { CANCELLED, type Resource, type ResourceAnswer } from './resource.ts';
import type { Site, SiteStatus } from './site.ts';
import type { HostView, Request } from './task.ts';

/** The host starts no further page while this many wait for the browser or are in it. */
const MAX_PAGES = 4;
/** A page holds a tab while it waits, so it does not wait for a host that rests for longer than this. */
const LONGEST_REST_MS = 30_000;

/** A resource is not kept as a document, so the site's files on the use of its text are not needed. */
const ROBOTS_ONLY = { purpose: 'archive', mayGuess: () => false } as const;

interface Wanted {
  resource: Resource;
  rateShare: number;
  answer(answer: ResourceAnswer): void;
}

function refusalBy(site: Site, status: SiteStatus, url: string): ResourceAnswer | undefined {
  if ('robots' in status)
    return status.robots.allows(url) ? undefined : { refusal: 'robots.txt disallows it', mayPass: false };
  if ('unreachable' in status)
    return { refusal: `robots.txt: ${status.unreachable.detail}`, mayPass: status.unreachable.retry !== 'never' };
  // A page cannot wait for as long as a failing robots.txt is tried.
  const isFailing = 'waitUntil' in status && site.isRetrying && !site.robots;
  return isFailing ? { refusal: 'robots.txt cannot be read', mayPass: true } : undefined;
}

/** One host's part in rendering: its pages that are in the browser, and the resources that any page wants from it. */
export class HostRendering {
  pages = 0;
  readonly #unanswered = new Set<Wanted>();
  /** Those of them that have not been handed out as requests. */
  readonly #waiting = new Set<Wanted>();
  readonly #host: HostView;
  readonly #sites: HostSites;
  readonly #jobs: JobBook;

  constructor(host: HostView, sites: HostSites, jobs: JobBook) {
    this.#host = host;
    this.#sites = sites;
    this.#jobs = jobs;
  }

  get isFull(): boolean {
    return this.pages >= MAX_PAGES;
  }

  get hasResources(): boolean {
    return this.#unanswered.size > 0;
  }

  /** Lowers a host's ceilings to those of the jobs that wait for its resources, which may have no URL on it. */
  within(ceilings: Ceilings): Ceilings {
    const { crawlDelayMs } = ceilings;
    for (const { resource, rateShare } of this.#unanswered) {
      const { maxRate, maxConnections } = this.#jobs
        .get(resource.job.name)
        .onHost(this.#host.name)
        .limitsFor(this.#host.name);
      ceilings.maxRate = Math.min(ceilings.maxRate, maxRate * rateShare);
      ceilings.maxConnections = Math.min(ceilings.maxConnections, Math.ceil(maxConnections * rateShare));
      ceilings.crawlDelayMs = Math.max(ceilings.crawlDelayMs, crawlDelayMs / rateShare);
    }
    return ceilings;
  }

  get(resource: Resource, rateShare: number, now: number): Promise<ResourceAnswer> {
    if (resource.signal.aborted) return Promise.resolve(CANCELLED);
    return new Promise((resolve) => {
      const signals = [resource.signal, this.#host.signal];
      const cancel = () => wanted.answer(CANCELLED);
      const wanted: Wanted = {
        resource,
        rateShare,
        answer: (answer) => {
          this.#waiting.delete(wanted);
          this.#unanswered.delete(wanted);
          for (const signal of signals) signal.removeEventListener('abort', cancel);
          resolve(answer);
        },
      };
      this.#waiting.add(wanted);
      this.#unanswered.add(wanted);
      for (const signal of signals) signal.addEventListener('abort', cancel);
      this.refuseIfResting(now);
    });
  }

  /** Fails the waiting resources if the host has asked for a long wait, or its breaker is open. */
  refuseIfResting(now: number): void {
    const { heldUntil, breaker } = this.#host.pace;
    if (Math.max(heldUntil, breaker.open?.until ?? 0) < now + LONGEST_REST_MS) return;
    for (const { answer } of this.#waiting) answer({ refusal: 'its host is resting', mayPass: true });
  }

  /** The next resource, or the robots.txt that it needs. Otherwise the time to ask again. */
  next(now: number, stalledUntil: (job: string) => number): Request | number {
    const host = this.#host;
    let soonest = Infinity;
    for (const wanted of this.#waiting) {
      const { resource, answer } = wanted;
      const { url, job } = resource;
      const site = this.#sites.get(originOf(url), job.settings.userAgent);
      const status = site.status({ url, ...ROBOTS_ONLY }, now);
      const refusal = this.#refusalByUser(resource) ?? refusalBy(site, status, url);
      const waitUntil = 'waitUntil' in status ? status.waitUntil : stalledUntil(job.name);
      if (refusal) answer(refusal);
      else if (waitUntil > now) soonest = Math.min(soonest, waitUntil);
      else if ('fetch' in status)
        return { kind: status.fetch, host, site, job, url: site.asking(status.fetch, now), hops: 0, guessed: false };
      else {
        this.#waiting.delete(wanted);
        return { kind: 'resource', host, site, job, url, hops: 0, resource, answer };
      }
    }
    return soonest;
  }

  #refusalByUser({ url, job }: Resource): ResourceAnswer | undefined {
    if (this.#jobs.forgetList.covering(url)) return { refusal: 'weir forget covers it', mayPass: false };
    const { paused } = this.#jobs.get(job.name).onHost(this.#host.name).limitsFor(this.#host.name);
    return paused ? { refusal: 'its host is paused', mayPass: true } : undefined;
  }
}
