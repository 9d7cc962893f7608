/**
 * A host is judged on its latest requests, however old they are. Failures slow a host down, so a window of time would
 * soon hold too few of them to tell, and a host that was given up on would leave it altogether.
 */
import type { Warehouse } from '../backends/warehouse.ts';
import type { Fetch } from '../schemas/records/fetch.ts';
import { hasFailed } from './success.ts';

const JUDGED_REQUESTS = 20;
const FAILING_SHARE = 0.25;
const FAILURES_IN_A_ROW = 3;
/** This many successes in a row show that the trouble is over. */
const RECOVERY = 10;
/** Only the hosts that failed last are judged. */
const MOST_HOSTS = 200;

export type Attempt = Pick<Fetch, 'url' | 'kind' | 'status' | 'outcome' | 'reason' | 'started_at'>;

export interface Failure {
  host: string;
  /** The commonest reason, such as `http-429` or `connection-refused`. */
  cause: string;
  /** How many of its latest requests were judged, and how many of those failed. */
  requests: number;
  failures: number;
  /** When the last of them failed. */
  lastAt: number;
  /** It is robots.txt that fails, so no page may be asked for. */
  isRobots: boolean;
}

/** `latest` is newest first. Undefined for a host that works. */
export function failureOf(host: string, latest: Attempt[]): Failure | undefined {
  const failed = latest.filter(hasFailed);
  const [last] = failed;
  if (!last || latest.indexOf(last) >= RECOVERY) return undefined;
  if (failed.length < latest.length) {
    const isOften =
      failed.length / latest.length >= FAILING_SHARE || latest.slice(0, FAILURES_IN_A_ROW).every(hasFailed);
    const isOneBrokenPage = failed.every(
      ({ url, status, outcome }) => url === last.url && status > 0 && outcome === 'error',
    );
    if (failed.length < FAILURES_IN_A_ROW || !isOften || isOneBrokenPage) return undefined;
  }
  const timesSeen = (attempt: Attempt) => failed.filter(({ reason }) => reason === attempt.reason).length;
  return {
    host,
    cause: failed.reduce((a, b) => (timesSeen(b) > timesSeen(a) ? b : a)).reason,
    requests: latest.length,
    failures: failed.length,
    lastAt: last.started_at,
    isRobots: last === latest[0] && last.kind === 'robots',
  };
}

/** The worst first. What a proxy is to blame for says nothing of the host. `job` is empty for all jobs. */
export async function readFailures(warehouse: Warehouse, job: string): Promise<Failure[]> {
  const counts = "reason != 'aborted' AND blame != 'address' AND ({job:String} = '' OR job = {job:String})";
  const rows = await warehouse.select<Attempt & { host: string }>(
    `SELECT host, url, kind, status, outcome, reason, toUnixTimestamp64Milli(f.started_at) AS started_at
     FROM fetches_rows AS f WHERE ${counts} AND host IN (
       SELECT host FROM fetches_rows WHERE outcome IN ('error', 'refused') AND ${counts}
       GROUP BY host ORDER BY max(fetches_rows.started_at) DESC LIMIT ${MOST_HOSTS}
     ) ORDER BY host, f.started_at DESC LIMIT ${JUDGED_REQUESTS} BY host`,
    { job },
  );
  const byHost = new Map<string, Attempt[]>();
  for (const row of rows) byHost.set(row.host, [...(byHost.get(row.host) ?? []), row]);
  return [...byHost]
    .flatMap(([host, latest]) => failureOf(host, latest) ?? [])
    .sort((a, b) => b.failures / b.requests - a.failures / a.requests || b.lastAt - a.lastAt);
}
