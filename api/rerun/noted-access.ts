/** Where the `allowNet`, `warc` and `steps` that a job's last crawl noted do not hold. */

import { isDeepStrictEqual } from 'node:util';
import type { Totals } from '../../backends/frontier.ts';
import { Job } from '../../jobs/job.ts';
import { hasWork, progressOf } from '../../runtime/progress.ts';
import type { JobRecord, LastCrawl } from '../../schemas/records/job.ts';
import { storeFetched } from '../finish-curation.ts';
import { storedJobs } from '../job-records.ts';
import type { SeedSource } from '../seed.ts';
import type { Session } from '../session.ts';
import { seedsStoredBy } from '../stored-seeds.ts';
import { commandFor, stepFlags } from './commands.ts';

/** Undefined for a stream. A file's name matches no site either, since its seeds are read only as the crawl goes. */
const siteOf = (seed: SeedSource): string | undefined =>
  typeof seed === 'string' ? URL.parse(seed.includes('://') ? seed : `http://${seed}`)?.host : undefined;

/** The note, without its `allowNet` if any of `seeds` may be on a new site. Nobody has opened the address guard for those. */
export async function noteForSeeds(
  session: Session,
  job: JobRecord,
  note: LastCrawl | null,
  seeds: SeedSource[],
): Promise<LastCrawl | null> {
  if (!note?.allow_net.length || seeds.length === 0 || session.settings.worker.allowNet.length > 0) return note;
  await storeFetched(session);
  const unknown = new Set(seeds.map(siteOf));
  for await (const stored of seedsStoredBy(session, job)) for (const { url } of stored) unknown.delete(siteOf(url));
  if (unknown.size === 0) return note;
  session.log.warn(
    `Job ${job.name} no longer has --allow-net ${note.allow_net.join(',')}, since this command's seeds may be on a new site. Give it again to keep it.`,
  );
  return { ...note, allow_net: [] };
}

/** A crawl's worker also fetches the queues of other jobs, and does so with this crawl's settings. */
export async function warnOfOtherJobs(
  session: Session,
  { name, last_crawl: own }: JobRecord,
  totals: Totals,
): Promise<void> {
  for (const other of (await storedJobs(session)).values()) {
    const note = other.last_crawl;
    if (!note || other.name === name || other.removed || other.paused) continue;
    const flags = [
      note.steps.length > 0 && !isDeepStrictEqual(note.steps, own?.steps) && stepFlags(note.steps),
      note.warc && note.warc !== own?.warc && '--warc',
      note.allow_net.some((range) => !own?.allow_net.includes(range)) && '--allow-net',
    ].filter(Boolean);
    if (flags.length === 0 || !hasWork(progressOf(new Job(other), totals))) continue;
    session.log.warn(
      `Job ${other.name} has URLs queued, and this run may fetch them without that job's ${flags.join(', ')}. To prevent it, stop and run: ${commandFor(session, `jobs pause ${other.name}`)}`,
    );
  }
}
