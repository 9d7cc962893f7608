import { IS_GIVEN_SEED } from '../jobs/given-seeds.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import type { Seed } from '../schemas/records/seed.ts';
import { classOf } from '../schemas/verdicts.ts';
import { documentId } from '../urls/identity.ts';
import type { Session } from './session.ts';

const SEEDS_AT_ONCE = 50_000;

/** A job's seeds, in pages. Those from before it was last removed, or started over, are left out. */
export async function* seedsStoredBy({ backends }: Session, { name, round }: JobRecord): AsyncGenerator<Seed[]> {
  for (let after = { host: '', url: '' }; ; ) {
    const rows = await backends.warehouse.select<Seed & { host: string }>(
      `SELECT host, url, job, priority, metadata FROM origins
       WHERE job = {job:String} AND ${IS_GIVEN_SEED}
         AND toUnixTimestamp64Milli(found_at) >= {since:Int64}
         AND (host, url) > ({host:String}, {url:String}) ORDER BY host, url LIMIT ${SEEDS_AT_ONCE}`,
      { job: name, since: Date.parse(round) || 0, host: after.host, url: after.url },
    );
    const last = rows.at(-1);
    if (!last) return;
    after = last;
    yield rows.map(({ host: _, ...seed }) => ({ ...seed, refetch: null }));
  }
}

/** A seed that was typed with no scheme may be stored with either. */
const withoutScheme = (url: string): string => url.replace(/^https?:/, '');

/** One of the job's seeds that is not among `urls`, if it has any. */
export async function seedOtherThan(session: Session, job: JobRecord, urls: string[]): Promise<string | undefined> {
  const given = new Set(urls.map(withoutScheme));
  for await (const seeds of seedsStoredBy(session, job)) {
    const other = seeds.find(({ url }) => !given.has(withoutScheme(url)));
    if (other) return other.url;
  }
  return undefined;
}

/** Whether the job has had an answer, other than a failure, for any of these URLs. */
export async function hasFetchedAny({ backends }: Session, job: string, urls: string[]): Promise<boolean> {
  const ids = urls.flatMap((url) => ['http:', 'https:'].map((scheme) => documentId(job, scheme + withoutScheme(url))));
  const verdicts = await backends.warehouse.select<{ verdict: string }>(
    'SELECT DISTINCT verdict FROM verdicts WHERE job = {job:String} AND id IN {ids:Array(String)}',
    { job, ids },
  );
  return verdicts.some(({ verdict }) => classOf(verdict) !== 'failed' && verdict !== 'robots-disallowed');
}
