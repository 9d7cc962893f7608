import type { Request } from './task.ts';

/** A host's requests that are under way and go before any new one, such as the next hop of a redirect. */
export class FollowUps {
  readonly #requests: Request[] = [];
  /** Until when each job that found no free proxy waits. The host serves its other jobs meanwhile. */
  #stalls?: Map<string, number>;

  add(request: Request): void {
    this.#requests.push(request);
  }

  putBack(request: Request): void {
    this.#requests.unshift(request);
  }

  /** No proxy was free for the request, so its job sends nothing to the host until then. */
  stall(request: Request, until: number): void {
    this.#stalls ??= new Map();
    this.#stalls.set(request.job.name, until);
    // Jobs share a site's files, so another may fetch them in its place.
    if (request.kind === 'url' || request.kind === 'resource' || request.hops > 0) this.putBack(request);
    else request.site.notAsking();
  }

  stalledUntil(job: string): number {
    return this.#stalls?.get(job) ?? 0;
  }

  take(mayGo: (request: Request) => boolean): Request | undefined {
    const place = this.#requests.findIndex(mayGo);
    return place < 0 ? undefined : this.#requests.splice(place, 1)[0];
  }
}
