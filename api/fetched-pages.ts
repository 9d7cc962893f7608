import { needsPool } from '../egress/pool/job-plan.ts';
import { DirectFetch } from '../fetch/direct-fetch.ts';
import { Fetchers } from '../fetch/fetchers/fetchers.ts';
import { ForgetList } from '../jobs/forget-list.ts';
import { Job } from '../jobs/job.ts';
import { newJobRecord } from '../jobs/job-table.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Settings } from '../schemas/settings/settings.ts';
import { linksOfSeed } from '../seeds/seed-links.ts';
import { messageOf, UsageError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import type { Ruling } from '../urls/reports.ts';
import { createHttp, type HttpOptions } from '../web/http/http-client.ts';
import type { PageSignals } from '../web/rules/opt-outs.ts';

export interface FetchedPage {
  /** After any redirects. */
  url: string;
  body: Buffer;
  signals: Pick<PageSignals, 'headers' | 'siteOptOut' | 'siteReserved'>;
}

export interface PageFetcher {
  /** The page, or the verdict that says why there is none. */
  fetch(url: string): Promise<FetchedPage | Ruling>;
  close(): Promise<unknown>;
}

/** Fetches pages by the job's rules, from this machine's own address, with no back end. */
export function openPageFetcher(settings: Settings, log: Log, network?: Partial<HttpOptions>): PageFetcher {
  const { jobName, worker } = settings;
  // Going direct would show an address that the user meant to keep from sites.
  if (needsPool(settings.job) || worker.proxies.length > 0)
    throw new UsageError('these settings use proxies, and weir extract has none: try weir crawl URL --max-pages 1');
  const job = new Job(newJobRecord(jobName, settings.givenByJob.get(jobName) ?? {}, 0));
  // Throws now if a header names a variable that is not set.
  job.checkSecrets();
  const jobs = { get: () => job, forgetList: new ForgetList() };
  const http = createHttp({ allowNet: worker.allowNet, ...network });
  const fetchers = new Fetchers({ http, settings: worker, log });
  const direct = new DirectFetch(fetchers, job, worker.control, log);

  async function fetch(url: string): Promise<FetchedPage | Ruling> {
    let link: Link;
    try {
      const seed = { url, job: jobName, priority: null, metadata: {}, refetch: null };
      [link] = linksOfSeed(seed, '', jobs, Date.now()) as [Link];
    } catch (error) {
      return { verdict: 'failed', detail: `bad-seed: ${messageOf(error)}` };
    }
    const decision = await direct.fetch(link);
    if (decision.action === 'fail') return { verdict: 'failed', detail: `${decision.reason}: ${decision.detail}` };
    if (decision.action !== 'parse') return decision.ruling ?? { verdict: 'failed' };
    const { response, optOut } = decision;
    const signals = { headers: response.headers, siteOptOut: optOut.rule, siteReserved: optOut.tdmReserved };
    return { url: decision.url, body: response.body, signals };
  }
  return { fetch, close: () => Promise.all([fetchers.close(), http.close()]) };
}
