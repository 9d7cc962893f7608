import { packBody } from '../../corpus/page-body.ts';
import { type Archived, readWarc } from '../../corpus/warc/read-warc.ts';
import { wasInBrowser } from '../../fetch/rendering/rendered-response.ts';
import type { Job } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { Log } from '../../support/log.ts';
import { normalizeWithRoute } from '../../urls/hash-routes.ts';
import type { DamagedRecord } from '../../urls/reports.ts';
import { normalizeUrl } from '../../urls/url.ts';

export interface ArchiveCounts {
  pages: number;
  /** Responses that hold no page, such as redirects and images. */
  skipped: number;
  /** Records that could not be read. Each is a dead letter. */
  damaged: number;
}

function pageOf({ kind, seed, depth, metadata, body, ...response }: Archived, { name, record }: Job): Page | undefined {
  const url = (wasInBrowser(response.headers) ? normalizeWithRoute : normalizeUrl)(response.url);
  if (!url) return undefined;
  const origin = { kind, parent: null, anchor: '', hops: 0, bare: false, priority: 0, again: again.never } as const;
  const times = { found_at: response.fetched_at, modified_at: null, visit: null, seed_ref: null };
  const link = { ...origin, ...times, job: name, round: record.round, url, seed, depth, metadata };
  return { ...response, url, link, body: packBody(body) };
}

/** Gives the files' pages and damaged records in their order, and counts them. */
export async function* readArchives(
  files: string[],
  job: Job,
  counts: ArchiveCounts,
  log: Log,
): AsyncIterable<Page | DamagedRecord> {
  for (const file of files) {
    for await (const reading of readWarc(file, job.settings.limits.bodySize)) {
      if ('fault' in reading) {
        const { fault, url, offset } = reading;
        counts.damaged++;
        const detail = `${file}, near byte ${offset}: ${fault.detail}`;
        log.warn(`Skipped a record of ${detail}`);
        yield { job: job.name, url, reason: fault.reason, detail };
        continue;
      }
      const page = 'page' in reading && pageOf(reading.page, job);
      counts[page ? 'pages' : 'skipped']++;
      if (page) yield page;
    }
  }
}
