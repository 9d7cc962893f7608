import { type Estimate, estimate } from '../frontier/scheduler/estimate.ts';
import type { Job } from '../jobs/job.ts';
import { hostOf } from '../support/hosts.ts';

const MAX_HOSTS = 20_000;
const FEW = 500;

/**
 * Counts one job's seeds by host. To bound memory it drops the smallest hosts, as the largest sets the crawl's time.
 */
export class SeedTally {
  readonly #urlsByHost = new Map<string, number>();
  /** All the seeds, while they are few. */
  few: string[] | undefined = [];

  add(urls: string[]): void {
    this.few = this.few && this.few.length + urls.length <= FEW ? [...this.few, ...urls] : undefined;
    for (const host of urls.map(hostOf)) this.#urlsByHost.set(host, (this.#urlsByHost.get(host) ?? 0) + 1);
    if (this.#urlsByHost.size <= MAX_HOSTS) return;
    const fewest = [...this.#urlsByHost].sort(([, a], [, b]) => b - a).slice(MAX_HOSTS / 2);
    for (const [host] of fewest) this.#urlsByHost.delete(host);
  }

  estimate(job: Job, domainFactor: number): Estimate | undefined {
    return estimate(
      job,
      Array.from(this.#urlsByHost, ([host, urls]) => ({ host, urls })),
      domainFactor,
    );
  }
}
