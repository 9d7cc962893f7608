import type { Job } from '../../jobs/job.ts';
import { counted, formatDuration } from '../../support/format.ts';
import { domainOf } from '../../support/hosts.ts';

export interface Backlog {
  host: string;
  urls: number;
  /** From robots.txt, where that is known. */
  crawlDelayMs?: number;
}

/** The least time that a job's known URLs will take, however many workers there are, and the site that decides it. */
export interface Estimate {
  /** A host, or `*.example.org` for hosts that share a domain's limit. */
  host: string;
  urls: number;
  requestsPerSecond: number;
  limit: 'maxRate' | 'Crawl-delay' | 'control.domainFactor';
  seconds: number;
}

/** `fetched` is how much of `maxPages` is used. Undefined if there is nothing to fetch. */
export function estimate(
  job: Job,
  backlogs: Iterable<Backlog>,
  domainFactor: number,
  fetched = 0,
): Estimate | undefined {
  const { maxPagesPerHost = Infinity } = job.settings;
  let slowest: Estimate | undefined;
  const consider = (host: string, wanted: number, requestsPerSecond: number, limit: Estimate['limit']) => {
    const urls = Math.min(wanted, (job.pageLimit ?? Infinity) - fetched);
    const seconds = urls / requestsPerSecond;
    if (seconds > (slowest?.seconds ?? 0)) slowest = { host, urls, requestsPerSecond, limit, seconds };
  };

  const domains = new Map<string, { urls: number; turns: number }>();
  for (const { host, urls: queued, crawlDelayMs = 0 } of backlogs) {
    const urls = Math.min(queued, maxPagesPerHost);
    const { maxRate } = job.limitsFor(host);
    consider(host, urls, maxRate, 'maxRate');
    consider(host, urls, 1000 / crawlDelayMs, 'Crawl-delay');
    const domain = domainOf(host);
    const sum = domains.get(domain) ?? { urls: 0, turns: 0 };
    domains.set(domain, { urls: sum.urls + urls, turns: sum.turns + urls / maxRate });
  }
  for (const [domain, { urls, turns }] of domains)
    consider(`*.${domain}`, urls, (urls / turns) * domainFactor, 'control.domainFactor');
  return slowest;
}

export function describeEstimate(job: string, { host, urls, requestsPerSecond, limit, seconds }: Estimate): string {
  const pace =
    requestsPerSecond >= 1
      ? `${Number(requestsPerSecond.toFixed(1))} a second`
      : `one every ${formatDuration(1 / requestsPerSecond)}`;
  const cause = `${host} has ${counted(urls, 'URL')} to fetch, and ${limit} allows ${pace}`;
  return `Job ${job} will take at least ${formatDuration(seconds)}, however many workers run: ${cause}.`;
}
