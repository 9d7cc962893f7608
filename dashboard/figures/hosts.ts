import { domainToASCII } from 'node:url';
import type { Warehouse } from '../../backends/warehouse.ts';
import { backlogByHost } from '../../frontier/queues/backlogs.ts';
import { readRealRates } from '../../monitor/host-rates.ts';
import { choice } from '../../schemas/settings/kinds.ts';
import type { HostRow, Hosts } from '../page/wire.ts';
import { inPeriod, sharedRoute, words } from '../route.ts';
import { FAILED, IN_PERIOD, type Period } from './traffic.ts';

const SHOWN_HOSTS = 50;
const NO_TRAFFIC = { requests: 0, failures: 0, medianLatencyMs: 0, cause: '' };

type HostTraffic = Pick<HostRow, 'host' | keyof typeof NO_TRAFFIC>;

/** Sorted and cut where the data is, so the page gets the same few rows however many hosts there are. */
async function busiest(warehouse: Warehouse, period: Period, search: string, sort: string, others: string[]) {
  const rows = await warehouse.select<{ host: string; total: number }>(
    `SELECT host, count() OVER () AS total FROM fetches
     WHERE ${IN_PERIOD} AND position(host, {search:String}) > 0 AND host NOT IN {others:Array(String)} GROUP BY host
     ORDER BY ${sort === 'failures' ? `countIf(${FAILED}) DESC,` : ''} count() DESC, host LIMIT ${SHOWN_HOSTS}`,
    { ...period, search, others },
  );
  return { hosts: rows.map(({ host }) => host), total: rows[0]?.total ?? 0 };
}

function longestQueues(backlog: Map<string, number>, search: string) {
  const waiting = [...backlog].filter(([host]) => host.includes(search)).sort((a, b) => b[1] - a[1]);
  return { hosts: waiting.map(([host]) => host), total: waiting.length };
}

const trafficOf = (warehouse: Warehouse, period: Period, hosts: string[]) =>
  warehouse.select<HostTraffic>(
    `SELECT host, count() AS requests, countIf(${FAILED}) AS failures, round(median(latency_ms)) AS medianLatencyMs,
       topKIf(1)(toString(reason), ${FAILED})[1] AS cause
     FROM fetches WHERE ${IN_PERIOD} AND host IN {hosts:Array(String)} GROUP BY host`,
    { ...period, hosts },
  );

const sort = choice('failures', 'requests', 'queued').default('failures');

export const hostsRoute = sharedRoute({ ...inPeriod, search: words, sort }, async (figures, query): Promise<Hosts> => {
  const { warehouse } = figures.crawl;
  const search = /\P{ASCII}/u.test(query.search)
    ? domainToASCII(query.search) || query.search
    : query.search.toLowerCase();
  const [period, backlogs, breakers, facts] = await Promise.all([
    figures.period(query),
    figures.backlogs(),
    figures.breakers(),
    figures.facts(query.job),
  ]);
  const failing = facts.failing.filter(({ host }) => host.includes(search));
  // A failing host stays at the top even if all its requests are older than the span.
  const first = query.sort === 'failures' ? failing.map(({ host }) => host) : [];
  const rest =
    query.sort === 'queued'
      ? longestQueues(backlogByHost(backlogs, query.job), search)
      : await busiest(warehouse, period, search, query.sort, first);
  const hosts = [...first, ...rest.hosts].slice(0, SHOWN_HOSTS);

  const isAllListed = [...backlogs.values()].every(({ others }) => others.hosts === 0);
  const backlog = backlogByHost(isAllListed ? backlogs : await figures.backlogs(hosts), query.job);
  const working = hosts.filter((host) => backlog.has(host));
  const [traffic, rates] = await Promise.all([
    trafficOf(warehouse, period, hosts),
    readRealRates(warehouse, working, facts.workers, facts.now),
  ]);
  const rows = hosts.map((host): HostRow => {
    const own = traffic.find((row) => row.host === host) ?? { host, ...NO_TRAFFIC };
    const failure = failing.find((each) => each.host === host);
    return {
      ...own,
      cause: failure?.cause ?? own.cause,
      failing: failure && { requests: failure.requests, failures: failure.failures },
      rate: rates.get(host),
      queued: backlog.get(host) ?? 0,
      breaker: breakers.find((each) => each.host === host)?.breaker ?? 'closed',
    };
  });
  return { total: first.length + rest.total, rows };
});
