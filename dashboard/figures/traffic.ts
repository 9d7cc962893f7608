import type { Warehouse } from '../../backends/warehouse.ts';
import type { Traffic } from '../page/wire.ts';

const MAX_POINTS = 120;
/** The sink stores in batches, so the last moments are not yet whole. */
const SETTLING_MS = 3000;
const LATELY_MS = 10_000;

export const FAILED = "outcome IN ('error', 'refused')";
export const IN_JOB = "({job:String} = '' OR job = {job:String})";
/** A request that Weir itself called off neither succeeded nor failed. */
export const IN_PERIOD = `started_at >= fromUnixTimestamp64Milli({from:Int64}) AND reason != 'aborted' AND ${IN_JOB}`;

/** The stretch of time that is shown, for one job or all. */
export interface Period {
  job: string;
  from: number;
  to: number;
  stepMs: number;
  isLive: boolean;
}

/** It ends now while workers run, and else at the last request. It starts no earlier than the first. */
export async function periodOf(warehouse: Warehouse, job: string, spanMs: number, now?: number): Promise<Period> {
  const [{ first = 0, last = 0 } = {}] = await warehouse.select<{ first: number; last: number }>(
    `SELECT toUnixTimestamp64Milli(min(started_at)) AS first, toUnixTimestamp64Milli(max(started_at)) AS last
     FROM fetches_rows ${job ? 'WHERE job = {job:String}' : ''}`,
    { job },
  );
  const to = now === undefined ? last : Math.max(first, now - SETTLING_MS);
  const start = first === 0 ? to : Math.max(first, to - spanMs);
  const stepMs = Math.max(1, Math.ceil((to - start) / MAX_POINTS / 1000)) * 1000;
  return { job, from: Math.floor(start / stepMs) * stepMs, to, stepMs, isLive: now !== undefined };
}

export async function readTraffic(warehouse: Warehouse, period: Period, host?: string): Promise<Traffic> {
  const { from, to, stepMs, isLive } = period;
  const rows = await warehouse.select<{ step: number; requests: number; failures: number }>(
    `SELECT intDiv(toUnixTimestamp64Milli(started_at) - {from:Int64}, {stepMs:Int64}) AS step, count() AS requests,
       countIf(${FAILED}) AS failures
     FROM fetches WHERE ${IN_PERIOD} ${host === undefined ? '' : 'AND host = {host:String}'} GROUP BY step`,
    { ...period, host: host ?? '' },
  );
  const byStep = new Map(rows.map((row) => [row.step, row]));
  // A step that is still filling would draw as a fall.
  const length = Math.floor((to - from) / stepMs) + (isLive || rows.length === 0 ? 0 : 1);
  const steps = Array.from({ length }, (_, step) => byStep.get(step) ?? { step, requests: 0, failures: 0 });
  const perSecond = (count: number) => (count * 1000) / stepMs;
  const total = (of: typeof rows, field: 'requests' | 'failures') => of.reduce((sum, row) => sum + row[field], 0);
  const lately = isLive ? steps.slice(-Math.ceil(LATELY_MS / stepMs)) : steps;
  return {
    times: steps.map(({ step }) => from + step * stepMs),
    succeeded: steps.map(({ requests, failures }) => perSecond(requests - failures)),
    failed: steps.map(({ failures }) => perSecond(failures)),
    requests: total(rows, 'requests'),
    failures: total(rows, 'failures'),
    requestsPerSecond: perSecond(total(lately, 'requests')) / Math.max(1, lately.length),
  };
}
