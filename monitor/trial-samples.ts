import type { Warehouse } from '../backends/warehouse.ts';
import type { Measure, Sample } from '../jobs/trial-rule.ts';

/** Long enough to hold a daily job's last round. */
const BEFORE_MS = 2 * 86_400_000;
/** A job with more is judged by a random part of them. */
const MAX_HOSTS = 20_000;

const SINCE = 'fromUnixTimestamp64Milli({since:Int64})';

const REQUESTS = `FROM fetches WHERE job = {job:String} AND kind = 'page' AND reason != 'aborted' AND started_at >= ${SINCE}`;
/** A page that robots.txt forbids counts, since a new user agent can cause that. */
const PAGES = `FROM verdicts WHERE job = {job:String} AND decided_at >= ${SINCE}
  AND verdict NOT IN ('redirect', 'sitemap', 'feed', 'trap', 'forgotten', 'out-of-scope')`;
const WITH_ITEMS = `SELECT fetch_id FROM items WHERE job = {job:String} AND fetched_at >= ${SINCE} - INTERVAL 1 DAY`;

/** Each gives a row for each request or page: its host, its time, and whether it counts for the measure. */
const EVENTS: Record<Measure, string> = {
  errors: `SELECT host, started_at AS at, outcome IN ('error', 'refused', 'rejected') AS hit ${REQUESTS}`,
  kept: `SELECT host, decided_at AS at, verdict = 'kept' AS hit ${PAGES}`,
  items: `SELECT host, decided_at AS at, fetch_id IN (${WITH_ITEMS}) AS hit ${PAGES}`,
};

/** What each of a job's hosts has given since `start`, and in the days before. */
export async function trialSamples(warehouse: Warehouse, job: string, start: number): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const [measure, events] of Object.entries(EVENTS)) {
    const rows = await warehouse.select<Sample>(
      `WITH toUnixTimestamp64Milli(at) >= {start:Int64} AS is_during
       SELECT host, {measure:String} AS measure,
         [countIf(hit AND NOT is_during), countIf(NOT is_during)] AS before,
         [countIf(hit AND is_during), countIf(is_during)] AS during
       FROM (${events}) GROUP BY host HAVING during[2] > 0 ORDER BY cityHash64(host) LIMIT ${MAX_HOSTS}`,
      { job, measure, start, since: start - BEFORE_MS },
    );
    samples.push(...rows);
  }
  return samples;
}
