import { covers } from '../../jobs/job.ts';
import { clockIn } from '../../monitor/explain/clock.ts';
import { paceOf } from '../../monitor/explain/host-pace.ts';
import { tellPace } from '../../monitor/explain/tell.ts';
import type { HostDetail } from '../page/wire.ts';
import { inPeriod, sharedRoute, words } from '../route.ts';
import type { Crawl } from './crawl.ts';
import { zone } from './explain.ts';
import { IN_PERIOD, type Period, readTraffic } from './traffic.ts';

async function readHostDetail(
  crawl: Crawl,
  period: Period,
  host: string,
  zone: string,
  now: number,
): Promise<HostDetail> {
  const { warehouse, jobs } = crawl;
  const parameters = { ...period, host };
  const [traffic, decisions, users] = await Promise.all([
    readTraffic(warehouse, period, host),
    // The last decision of each step, so that a long period costs no more rows than a short one.
    warehouse.select<{ at: number; until: number; allowed: number; state: string }>(
      `SELECT toUnixTimestamp64Milli(decided_at) AS at, toUnixTimestamp64Milli(expires_at) AS until, rate AS allowed,
         breaker AS state
       FROM rates WHERE host = {host:String} AND until >= {from:Int64}
       ORDER BY at DESC LIMIT 1 BY intDiv(at, {stepMs:Int64})`,
      parameters,
    ),
    warehouse.select<{ job: string }>(
      `SELECT DISTINCT job FROM fetches_rows WHERE host = {host:String} AND ${IN_PERIOD}`,
      parameters,
    ),
  ]);
  const pace = await paceOf(
    crawl,
    host,
    users.map(({ job }) => job),
    now,
  );
  // What the ceiling was before its last change is not kept.
  const changes = jobs.steering.settings.filter(
    (setting) => setting.name === 'maxRate' && covers(setting.host || '*', host),
  );
  const ceilingSince = Math.max(0, ...changes.map(({ set_at }) => set_at));

  const standing = traffic.times.map((time) => {
    const decision = decisions.find(({ at }) => at < time + period.stepMs);
    const { allowed = crawl.settings.control.startRate, state = 'closed' } =
      decision && decision.until > time ? decision : {};
    const least = Math.min(state === 'open' ? 0 : allowed, time >= ceilingSince ? pace.ceiling : Infinity);
    return { allowed: least, state };
  });
  return {
    ...traffic,
    allowed: standing.map(({ allowed }) => allowed),
    breakers: standing.map(({ state }) => state),
    breaker: pace.breaker,
    pace: tellPace(pace, clockIn(zone)),
  };
}

export const hostRoute = sharedRoute({ ...inPeriod, host: words, zone }, async (figures, query) =>
  readHostDetail(figures.crawl, await figures.period(query), query.host, query.zone, Date.now()),
);
