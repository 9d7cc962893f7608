import { setMaxListeners } from 'node:events';
import type { GetResource } from '../../frontier/scheduler/resource.ts';
import type { Job } from '../../jobs/job.ts';
import { messageOf, WeirError } from '../../support/errors.ts';
import { originOf } from '../../support/hosts.ts';
import type { BrowserSettings } from './launch.ts';
import { PageRequests } from './page-requests.ts';
import { ResourceCache } from './resource-cache.ts';
import { Tabs } from './tabs.ts';
import { Visit, type VisitEnd, type VisitPlan } from './visit.ts';

/** How long after a renderer was ended for its memory a crash is put down to that. */
const KILL_NOTICED_MS = 2000;

export interface RenderFailure {
  reason:
    | 'render-timeout'
    | 'render-memory'
    | 'render-crash'
    | 'render-incomplete'
    | 'body-too-large'
    | 'no-browser'
    | 'aborted';
  detail: string;
}

export interface PageToRun extends Pick<VisitPlan, 'url' | 'document' | 'signal' | 'textIn'> {
  job: Job;
}

export type PageRun = (Extract<VisitEnd, { html: Buffer }> | { failure: RenderFailure }) & {
  requests: Pick<PageRequests, 'answered' | 'refused' | 'firstMissing' | 'passingFault'>;
};

/** Runs pages' scripts in Chromium. `getResource` is the only network that they have. */
export class FencedBrowser {
  readonly #tabs: Tabs;
  readonly #cache: ResourceCache;

  constructor(settings: BrowserSettings, getResource: GetResource) {
    this.#tabs = new Tabs(settings);
    this.#cache = new ResourceCache(getResource);
  }

  /** Never rejects: a failure is a result. */
  async run({ job, ...page }: PageToRun): Promise<PageRun> {
    const { userAgent, limits } = job.settings;
    const over = new AbortController();
    setMaxListeners(0, over.signal);
    const requests = new PageRequests(page.url, job, this.#cache, over.signal);
    const owner = { job: job.name, origin: originOf(page.url), userAgent };
    try {
      const run = await this.#tabs.with(owner, page.signal, async (tab): Promise<PageRun> => {
        const end = await new Visit(tab, {
          ...page,
          requests,
          limitMs: limits.renderTime,
          maxBytes: limits.bodySize,
        }).run();
        // Copied before the abort, which fails the requests that are still open.
        const counts = { ...requests };
        over.abort();
        if ('html' in end) return { ...end, requests: counts };
        tab.lost ??= 'closed';
        return { failure: this.#failureOf(end.fault, limits.renderTime), requests: counts };
      });
      return run ?? { failure: this.#failureOf('aborted', 0), requests };
    } catch (error) {
      const [detail = ''] = messageOf(error).split('\n', 1);
      return { failure: { reason: error instanceof WeirError ? 'no-browser' : 'render-crash', detail }, requests };
    }
  }

  close(): Promise<void> {
    return this.#tabs.close();
  }

  #failureOf(fault: Extract<VisitEnd, { fault: string }>['fault'], limitMs: number): RenderFailure {
    if (fault === 'aborted') return { reason: 'aborted', detail: 'the request was cancelled' };
    if (fault === 'incomplete')
      return { reason: 'render-incomplete', detail: 'its time ran out while it waited for scripts or data' };
    if (fault === 'too-large')
      return { reason: 'body-too-large', detail: 'its scripts made it larger than limits.bodySize allows' };
    if (fault === 'timeout')
      return {
        reason: 'render-timeout',
        detail: `its scripts ran past limits.renderTime, which is ${limitMs / 1000} s`,
      };
    if (fault === 'crash' && Date.now() - this.#tabs.killedAt < KILL_NOTICED_MS)
      return { reason: 'render-memory', detail: 'it took more memory than browserMemory allows' };
    return { reason: 'render-crash', detail: fault === 'crash' ? 'its tab crashed' : 'the browser ended' };
  }
}
