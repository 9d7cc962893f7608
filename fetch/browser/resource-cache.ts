import { LRUCache } from 'lru-cache';
import type { GetResource, Resource, ResourceAnswer } from '../../frontier/scheduler/resource.ts';
import type { HttpResponse } from '../../web/http/exchange.ts';

const MAX_BYTES = 64 * 2 ** 20;
const ENTRY_BYTES = 1000;
/** A script is kept this long whatever its headers say, or every page of a site would ask for it again. */
const LEAST_FOR_SCRIPTS_MS = 10 * 60_000;
const LONGEST_MS = 86_400_000;

function freshForMs({ headers }: HttpResponse, { job, headers: sent }: Resource, isScript: boolean): number {
  const control = headers['cache-control'] ?? '';
  const statedMs = /no-store|no-cache/i.test(control) ? 0 : 1000 * Number(/\bmax-age=(\d+)/i.exec(control)?.[1] ?? 0);
  if (isScript) return Math.max(LEAST_FOR_SCRIPTS_MS, Math.min(statedMs, LONGEST_MS));
  // Data may hold the page's text, which a repeat visit or a new round must see afresh.
  const { revisit, schedule } = job.settings;
  const isPersonal = 'cookie' in sent || 'authorization' in sent;
  return revisit !== undefined || schedule || isPersonal ? 0 : Math.min(statedMs, LEAST_FOR_SCRIPTS_MS);
}

const keyOf = ({ job, url, isSameOrigin, headers }: Resource): string =>
  [job.name, isSameOrigin, headers.origin, headers.accept, url].join(' ');

/** What one worker's pages have asked for. Pages that want the same script at once share one request. */
export class ResourceCache {
  readonly #get: GetResource;
  readonly #underWay = new Map<string, Promise<unknown>>();
  readonly #responses = new LRUCache<string, HttpResponse>({
    maxSize: MAX_BYTES,
    sizeCalculation: ({ body }) => body.length + ENTRY_BYTES,
  });

  constructor(get: GetResource) {
    this.#get = get;
  }

  async get(resource: Resource, isScript: boolean): Promise<ResourceAnswer> {
    if (resource.method) return this.#get(resource);
    const key = keyOf(resource);
    while (this.#underWay.has(key)) await this.#underWay.get(key);
    const response = this.#responses.get(key);
    if (response) return { response, mayPass: false };

    const answering = this.#get(resource).then((answer) => {
      if (isScript) this.#underWay.delete(key);
      if ('response' in answer && !answer.mayPass) this.#keep(key, answer.response, resource, isScript);
      return answer;
    });
    if (isScript) this.#underWay.set(key, answering);
    return answering;
  }

  #keep(key: string, response: HttpResponse, resource: Resource, isScript: boolean): void {
    const ttl = freshForMs(response, resource, isScript);
    const { 'set-cookie': _, ...headers } = response.headers;
    if (ttl > 0) this.#responses.set(key, { ...response, headers }, { ttl });
  }
}
