import type { Job, JobBook } from '../../jobs/job.ts';
import { counters } from '../../schemas/counters.ts';
import type { PartitionStore } from '../queues/partition-store.ts';
import { isFirstFetch } from '../queues/queue-kinds.ts';
import type { UrlQueue } from '../queues/url-queue.ts';
import type { HostPages } from './host-pages.ts';
import { PageBudget } from './page-budget.ts';

interface LimitedHost {
  readonly queues: readonly UrlQueue[];
  readonly pages: Pick<HostPages, 'isSpent'>;
  wake(): void;
}

/**
 * Keeps one partition to its jobs' `maxPages` and `maxPagesPerHost`. URLs past a limit stay queued, so raising the
 * limit resumes the crawl.
 */
export class PageLimits {
  readonly #store: PartitionStore;
  readonly #jobs: JobBook;
  readonly #hasAnsweredSeeds: (queue: UrlQueue, job: Job) => boolean;
  readonly #budgets = new Map<string, { job: string; budget: PageBudget<LimitedHost> }>();
  readonly #parked = new Set<LimitedHost>();
  /** The pages that each job had had over all partitions, at the last review. */
  #totals: Record<string, number> = {};
  #reviewing = false;

  constructor(store: PartitionStore, jobs: JobBook, hasAnsweredSeeds: (queue: UrlQueue, job: Job) => boolean) {
    this.#hasAnsweredSeeds = hasAnsweredSeeds;
    this.#store = store;
    this.#jobs = jobs;
  }

  /** Reserves one of the job's pages. If none is left here, the host is woken when there is. */
  take(job: Job, host: LimitedHost): boolean {
    const budget = this.#budgetOf(job);
    const firstToWait = budget.waiters.size === 0;
    if (budget.take(job.pageLimit, host)) return true;
    if (firstToWait) this.#store.lease.guard(this.review());
    return false;
  }

  isSpent({ tally, pageLimit }: Job): boolean {
    return (this.#totals[tally] ?? 0) >= (pageLimit ?? Infinity);
  }

  /** Keeps `isSpent` up to date for the job, even if it never asks for a page here. */
  watch(job: Job): void {
    this.#budgetOf(job);
  }

  giveBack(job: Job): void {
    this.#budgets.get(job.tally)?.budget.giveBack();
  }

  /** The host has reached `maxPagesPerHost`. Its URLs are counted as parked, so that the crawl can end without them. */
  park(host: LimitedHost): void {
    this.#parked.add(host);
  }

  /** Brings the shares into line with demand, and tells the store how many URLs are parked. */
  async review(): Promise<void> {
    if (this.#reviewing) return;
    this.#reviewing = true;
    try {
      await Promise.all([this.#reportParked(), this.#reviewShares()]);
    } finally {
      this.#reviewing = false;
    }
  }

  async #reviewShares(): Promise<void> {
    let totals: Record<string, number> | undefined;
    for (const [tally, { job, budget }] of this.#budgets) {
      // A job that runs every minute would otherwise pile up counters.
      if (tally < this.#jobs.get(job).tally) {
        this.#budgets.delete(tally);
        const counts = { [tally]: -(this.#store.counters[tally] ?? 0) };
        await Promise.all([this.#store.record({ counts }), this.#store.share(tally, 0, 0)]);
        continue;
      }
      const limit = this.#jobs.get(job).pageLimit;
      if (limit === undefined) continue;
      // Pages from before the job had a limit are in no partition's share.
      totals ??= await this.#store.totals();
      this.#totals = totals;
      const wanted = budget.wanted(limit - (totals[tally] ?? 0));
      if (wanted === undefined) continue;
      for (const host of budget.granted(await this.#store.share(tally, wanted, limit))) host.wake();
    }
  }

  async #reportParked(): Promise<void> {
    const parked: Record<string, number> = {};
    for (const host of this.#parked) {
      for (const queue of host.queues) {
        const job = this.#jobs.get(queue.job);
        if (!isFirstFetch(queue.kind) || !host.pages.isSpent(job)) continue;
        // The crawl ends once all its URLs are parked, and the seeds among them must have their answers by then.
        if (!this.#hasAnsweredSeeds(queue, job)) continue;
        const name = counters.parked(job.name, job.settings.maxPagesPerHost ?? 0);
        parked[name] = (parked[name] ?? 0) + queue.waiting;
      }
    }
    await this.#store.setCounters('parked/', parked);
  }

  #budgetOf({ name, tally }: Job): PageBudget<LimitedHost> {
    const known = this.#budgets.get(tally) ?? {
      job: name,
      budget: new PageBudget<LimitedHost>(this.#store.counters[tally] ?? 0),
    };
    this.#budgets.set(tally, known);
    return known.budget;
  }
}
