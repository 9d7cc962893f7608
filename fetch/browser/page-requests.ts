/** Decides on each request that one page makes in the browser. Only scripts and data are fetched, and by Weir's client. */
import type { Resource } from '../../frontier/scheduler/resource.ts';
import type { Job } from '../../jobs/job.ts';
import { domainOf, hostOf, originOf } from '../../support/hosts.ts';
import type { HttpResponse } from '../../web/http/exchange.ts';
import { hasGraphqlMutation, isGraphqlQuery } from './graphql.ts';
import type { ResourceCache } from './resource-cache.ts';

export interface BrowserRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  postData?: string;
  /** As the DevTools protocol names it, such as `Script`. */
  type: string;
}

export type Reply = Pick<HttpResponse, 'status' | 'headers' | 'body'>;

const DATA_TYPES = new Set(['XHR', 'Fetch', 'Preflight']);
/** The client sets these itself, or they would make the answer one that cannot be shared. */
const UNSENT_HEADERS = /^(?:host|connection|content-length|user-agent|accept-encoding|range|te|(?:if|sec|proxy)-.*)$/;
const MAX_POST_BYTES = 64 * 1024;
/** A path that has been answered this often while the page stayed the same is being polled. */
const MAX_POLLS = 5;
/** Style sheets do not change a page's text, but an application may refuse to start if one fails to load. */
const EMPTY_STYLE: Reply = {
  status: 200,
  headers: { 'content-type': 'text/css', 'access-control-allow-origin': '*' },
  body: Buffer.alloc(0),
};

const cookieNameOf = (pair: string): string => pair.replace(/=.*/s, '').trim();

export class PageRequests {
  answered = 0;
  refused = 0;
  /** Those that wait for their host's pace, or for its answer. */
  open = 0;
  /** The first script or data that the page did not get, and why. */
  firstMissing?: string;
  /** The same, for one that may be there on another try. */
  passingFault?: string;
  readonly #pageUrl: string;
  readonly #job: Job;
  readonly #cache: Pick<ResourceCache, 'get'>;
  readonly #signal: AbortSignal;
  readonly #polls = new Map<string, number>();

  constructor(pageUrl: string, job: Job, cache: Pick<ResourceCache, 'get'>, signal: AbortSignal) {
    this.#pageUrl = pageUrl;
    this.#job = job;
    this.#cache = cache;
    this.#signal = signal;
  }

  pageChanged(): void {
    this.#polls.clear();
  }

  /** Undefined if the request is to fail. */
  async answer(request: BrowserRequest): Promise<Reply | undefined> {
    const { url, type } = request;
    if (type === 'Stylesheet') return EMPTY_STYLE;
    if (!this.#isWanted(request)) return this.#refuse();
    const [path = ''] = url.split('?', 1);
    const { renderRequests } = this.#job.settings.limits;
    if ((this.#polls.get(path) ?? 0) >= MAX_POLLS) return this.#refuse();
    if (this.answered + this.open >= renderRequests)
      return this.#refuse(`${path}: over limits.renderRequests, which is ${renderRequests}`);

    this.open++;
    const answer = await this.#cache.get(this.#resourceOf(request), type === 'Script');
    this.open--;
    this.#polls.set(path, (this.#polls.get(path) ?? 0) + 1);
    const fault = `${path}: ${'refusal' in answer ? answer.refusal : `the server answered ${answer.response.status}`}`;
    if (answer.mayPass) this.passingFault ??= fault;
    if ('refusal' in answer) return this.#refuse(fault);
    if (answer.response.status >= 400) this.firstMissing ??= fault;
    this.answered++;
    return this.withoutJobCookies(answer.response, url);
  }

  /** A server may renew a cookie from the job's headers, and its new value is as secret as the old. */
  withoutJobCookies(reply: Reply, url: string): Reply {
    const { 'set-cookie': given, ...headers } = reply.headers;
    if (!given) return reply;
    const hosts = [url, this.#pageUrl].map((each) => this.#job.forHost(hostOf(each)));
    const names = hosts.flatMap((own) => (own.seedHeaders ?? own.headers).cookie?.split(';').map(cookieNameOf) ?? []);
    const kept = given.split('\n').filter((line) => !names.includes(cookieNameOf(line)));
    return { ...reply, headers: kept.length > 0 ? { ...headers, 'set-cookie': kept.join('\n') } : headers };
  }

  #refuse(fault?: string): undefined {
    this.refused++;
    this.firstMissing ??= fault;
  }

  /** Many applications read their text with a POST. One to another domain is more likely a report on the visitor. */
  #isWanted({ url, method, headers, type, postData = '' }: BrowserRequest): boolean {
    if (!/^https?:/.test(url) || url.length > this.#job.settings.limits.urlLength) return false;
    // A stream of events never ends, and would hold one of its host's connections.
    if (headers.Accept === 'text/event-stream') return false;
    if (method === 'GET') return type === 'Script' || DATA_TYPES.has(type);
    if (method === 'OPTIONS') return true;
    if (!DATA_TYPES.has(type)) return false;
    if (method === 'HEAD') return true;
    if (method !== 'POST' || postData.length > MAX_POST_BYTES || hasGraphqlMutation(postData)) return false;
    return this.#isSameDomain(url) || isGraphqlQuery(postData);
  }

  #isSameDomain(url: string): boolean {
    return domainOf(new URL(url).hostname) === domainOf(hostOf(this.#pageUrl));
  }

  #resourceOf({ url: given, method, headers, postData }: BrowserRequest): Resource {
    const { origin, pathname, search } = new URL(given);
    const sent = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    return {
      url: origin + pathname + search,
      job: this.#job,
      headers: Object.fromEntries(sent.filter(([name]) => !UNSENT_HEADERS.test(name))),
      // The client has no HEAD, and the answer to a GET holds all that one would.
      method: method === 'POST' || method === 'OPTIONS' ? method : undefined,
      body: method === 'POST' ? Buffer.from(postData ?? '') : undefined,
      isSameOrigin: origin === originOf(this.#pageUrl),
      isSameDomain: this.#isSameDomain(given),
      signal: this.#signal,
    };
  }
}
