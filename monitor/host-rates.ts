import type { Warehouse } from '../backends/warehouse.ts';
import type { Heartbeat } from '../schemas/records/heartbeat.ts';

/** A rate is measured on the requests of the last moments, and for a slow host on its last few. */
const LATELY_MS = 15_000;
const FEWEST_REQUESTS = 5;
const LOOK_BACK_MS = 15 * 60_000;
/** The sink stores in batches, so this much silence means nothing. */
const STORING_MS = 5000;

export interface LatestRequests {
  requests: number;
  firstAt: number;
  lastAt: number;
}

/** Requests a second. It falls while no further request comes. Undefined if there are too few to tell. */
export function rateOf({ requests, firstAt, lastAt }: LatestRequests, now: number): number | undefined {
  if (requests < 2 || lastAt === firstAt) return undefined;
  return 1000 * Math.min((requests - 1) / (lastAt - firstAt), requests / Math.max(1, now - STORING_MS - firstAt));
}

type Workers = Pick<Heartbeat, 'started_at'>[];

/** A rate is measured only since the running workers started, or the pause before that would count. */
const startOf = (workers: Workers): number => Math.min(...workers.map(({ started_at }) => started_at));

/** The requests a second that each of `hosts` really gets from the live `workers`. */
export async function readRealRates(
  warehouse: Warehouse,
  hosts: string[],
  workers: Workers,
  now: number,
): Promise<Map<string, number | undefined>> {
  if (hosts.length === 0 || workers.length === 0) return new Map();
  const rows = await warehouse.select<LatestRequests & { host: string }>(
    `SELECT host, least(count(), greatest(${FEWEST_REQUESTS}, countIf(at > {now:Int64} - ${LATELY_MS}))) AS requests,
       arrayReverseSort(groupArray(at))[requests] AS firstAt, max(at) AS lastAt
     FROM (
       SELECT host, toUnixTimestamp64Milli(started_at) AS at FROM fetches_rows
       WHERE host IN {hosts:Array(String)} AND started_at >= fromUnixTimestamp64Milli({from:Int64})
     ) GROUP BY host`,
    { hosts, now, from: Math.max(startOf(workers), now - LOOK_BACK_MS) },
  );
  return new Map(rows.map((row) => [row.host, rateOf(row, now)]));
}

/** The rate controller's unexpired decision on each of `hosts`, in requests a second. */
export async function readDecidedRates(warehouse: Warehouse, hosts: string[], now: number) {
  const rows = await warehouse.select<{ host: string; decided: number }>(
    `SELECT host, argMax(rate, decided_at) AS decided FROM rates_rows WHERE host IN {hosts:Array(String)}
     GROUP BY host HAVING argMax(expires_at, decided_at) > fromUnixTimestamp64Milli({now:Int64})`,
    { hosts, now },
  );
  return new Map(rows.map(({ host, decided }) => [host, decided]));
}

/** The requests a second of a whole job, or of all if `job` is empty. */
export async function readOverallRate(warehouse: Warehouse, job: string, workers: Workers, now: number) {
  const [latest] = await warehouse.select<LatestRequests>(
    `SELECT count() AS requests, toUnixTimestamp64Milli(min(started_at)) AS firstAt,
       toUnixTimestamp64Milli(max(started_at)) AS lastAt
     FROM fetches_rows
     WHERE started_at >= fromUnixTimestamp64Milli({from:Int64}) AND ({job:String} = '' OR job = {job:String})`,
    { job, from: Math.max(startOf(workers), now - 2 * LATELY_MS) },
  );
  return latest && rateOf(latest, now);
}
