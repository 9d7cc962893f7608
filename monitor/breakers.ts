import type { Warehouse } from '../backends/warehouse.ts';
import type { BreakerState } from '../schemas/records/rate.ts';
import { type Finding, firstFew } from './finding.ts';

export interface Broken {
  host: string;
  breaker: BreakerState;
}

/** The hosts whose latest decision still stands and has the breaker open, or half-open. */
export const readBreakers = (warehouse: Warehouse, now: number): Promise<Broken[]> =>
  warehouse.select<Broken>(
    `SELECT host, argMax(r.breaker, decided_at) AS breaker FROM rates_rows AS r
     WHERE decided_at > fromUnixTimestamp64Milli({now:Int64}) - INTERVAL 1 DAY GROUP BY host
     HAVING breaker != 'closed' AND argMax(expires_at, decided_at) > fromUnixTimestamp64Milli({now:Int64}) ORDER BY host`,
    { now },
  );

/** One alert for all, since a broad crawl always has some hosts down. */
export function breakerFindings(hosts: string[]): Finding[] {
  if (hosts.length === 0) return [];
  const message = `The breaker is open for ${firstFew(hosts.toSorted())}, where requests kept failing.`;
  return [{ name: 'breaker-open', subject: '', message }];
}
