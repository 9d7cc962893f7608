import type { JobBook } from '../../jobs/job.ts';
import type { Link } from '../../schemas/records/link.ts';
import { originOf } from '../../support/hosts.ts';
import { encodeQueued } from '../queues/entry-codec.ts';
import { orderByTime } from '../queues/order.ts';
import type { PartitionStore } from '../queues/partition-store.ts';
import { isPeriodic } from '../queues/queue-kinds.ts';
import { rearrange } from '../queues/rearrange.ts';
import type { UrlQueue } from '../queues/url-queue.ts';
import { announced } from './revisit.ts';

const MAX_WAITING = 100_000;

/**
 * Brings forward the visits to pages that a sitemap or feed says have changed. Queues are ordered by time, so finding
 * a URL takes a walk through one, and each walk serves all the dates that have gathered. They are only hints: one that
 * a crash loses leaves its visit where it was.
 */
export class ChangeHints {
  readonly #store: PartitionStore;
  readonly #jobs: JobBook;
  readonly #waiting = new Map<UrlQueue, Map<string, number>>();
  #walking = false;

  constructor(store: PartitionStore, jobs: JobBook) {
    this.#store = store;
    this.#jobs = jobs;
  }

  /** For a link that had been seen before. `queuesOf` gives the queues of a URL's host. */
  add({ job, url, modified_at, visit }: Link, queuesOf: (url: string) => readonly UrlQueue[]): void {
    if (visit || !modified_at || this.#jobs.get(job).settings.revisit === undefined) return;
    for (const queue of queuesOf(url)) {
      if (queue.job !== job || queue.origin !== originOf(url) || !isPeriodic(queue.kind)) continue;
      const dates = this.#waiting.get(queue) ?? new Map<string, number>();
      this.#waiting.set(queue, dates);
      if (dates.size < MAX_WAITING) dates.set(url, modified_at);
    }
    if (!this.#walking) this.#store.lease.guard(this.#walkAll());
  }

  async #walkAll(): Promise<void> {
    this.#walking = true;
    // Lets the rest of the batch gather.
    await Promise.resolve();
    for (const [queue, dates] of this.#waiting) {
      this.#waiting.delete(queue);
      for (let after: number | undefined = -1; after !== undefined; ) after = await this.#walk(queue, dates, after);
    }
    this.#walking = false;
  }

  #walk(queue: UrlQueue, dates: Map<string, number>, after: number): Promise<number | undefined> {
    const { settings } = this.#jobs.get(queue.job);
    return rearrange(this.#store, queue, after, ({ link, spent, history }) => {
      const sooner = announced(link, dates.get(link.url) ?? 0, settings, Date.now());
      if (sooner === link || !sooner.visit) return undefined;
      const order = orderByTime(sooner.visit.due_at, this.#store.nextSequence());
      return { order, payload: encodeQueued({ link: sooner, spent, history }) };
    });
  }
}
