import type { IpScore } from '../../schemas/records/address.ts';
import { totalOf } from '../spans.ts';

export const HOUR_MS = 3_600_000;

const POINTS = { base: 40, speed: 35, calm: 15, room: 10 };
/** At these values, half of the points for speed and for calm are lost. */
const SLOW_MS = 2000;
const MANY_FAILURES = 20;

/** From 0 to 100. The success rate scales the whole, since no speed makes up for losing requests. */
export function scoreOf(row: Pick<IpScore, 'success_rate' | 'latency_ms' | 'failures' | 'load'>, now: number): number {
  const points =
    POINTS.base +
    POINTS.speed / (1 + row.latency_ms / SLOW_MS) +
    POINTS.calm / (1 + totalOf(row.failures, HOUR_MS, now) / MANY_FAILURES) +
    POINTS.room * (1 - Math.min(1, row.load));
  return Math.round(row.success_rate ** 2 * points);
}
