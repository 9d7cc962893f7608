import { isFirstFetch, readGroup } from '../../frontier/queues/queue-kinds.ts';
import { isLive } from '../../schemas/records/heartbeat.ts';
import { topics } from '../../schemas/topics.ts';
import { hostOf } from '../../support/hosts.ts';
import { readRealRates } from '../host-rates.ts';
import type { Sources } from '../sources.ts';
import { type Pace, paceOf, partitionOfHost } from './host-pace.ts';

export interface HostStory {
  kind: 'host';
  host: string;
  pace: Pace;
  /** The requests a second that it really gets, while a worker has URLs for it. */
  realRate?: number;
  queued: number;
  requests: number;
  /** Its failed requests, by reason. */
  failures: Record<string, number>;
  /** Its URLs, by verdict. */
  verdicts: Record<string, number>;
  /** The target of the `weir forget` that covers it. */
  forgottenAs?: string;
}

type Count = { name: string; count: number };

const byName = (rows: Count[]) => Object.fromEntries(rows.map(({ name, count }) => [name, count]));

export async function hostStory(sources: Sources, host: string, now: number): Promise<HostStory> {
  const { warehouse, frontier, jobs, records } = sources;
  const [queues, fetches, verdicts] = await Promise.all([
    frontier.queues(partitionOfHost(sources, host)),
    warehouse.select<Count & { jobs: string[] }>(
      `SELECT if(outcome IN ('error', 'refused'), reason, '') AS name, count() AS count, groupUniqArray(job) AS jobs
       FROM fetches WHERE host = {host:String} GROUP BY name ORDER BY count DESC`,
      { host },
    ),
    warehouse.select<Count>(
      'SELECT verdict AS name, count() AS count FROM verdicts WHERE host = {host:String} GROUP BY name ORDER BY count DESC',
      { host },
    ),
  ]);
  const own = queues
    .filter(({ origin }) => hostOf(origin) === host)
    .map(({ group, size }) => ({ ...readGroup(group), size }));
  const jobNames = own.length > 0 ? own.map(({ job }) => job) : fetches.flatMap(({ jobs }) => jobs);
  const entry = jobs.forgetList.covering(`http://${host}/`);
  const workers = (await records.readTable(topics.workers)).filter((heartbeat) => isLive(heartbeat, now));
  const realRates = await readRealRates(warehouse, own.length > 0 ? [host] : [], workers, now);
  return {
    kind: 'host',
    host,
    pace: await paceOf(sources, host, [...new Set(jobNames)], now),
    realRate: realRates.get(host),
    queued: own.reduce((sum, { kind, size }) => sum + (isFirstFetch(kind) ? size : 0), 0),
    requests: fetches.reduce((sum, { count }) => sum + count, 0),
    failures: byName(fetches.filter(({ name }) => name !== '')),
    verdicts: byName(verdicts),
    forgottenAs: entry?.kind === 'domain' ? entry.target : undefined,
  };
}
