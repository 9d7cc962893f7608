import type { IpScore } from '../../schemas/records/address.ts';
import type { EgressSettings } from '../../schemas/settings/pool.ts';
import { isDoubted, isServing } from '../health/tiers.ts';

/** In an outage, the wait between probes grows to this share of the time that it has lasted. */
const OUTAGE_BACK_OFF = 0.25;

/** When an address is next probed. `inOutage` says that its part of the pool has nothing else to use. */
export function probeDueAt(row: IpScore, inOutage: boolean, settings: EgressSettings): number {
  const { probed_at, benched_at, used_at } = row;
  if (!isServing(row)) {
    const hurriedMs = Math.max(settings.recheckEvery, (probed_at - benched_at) * OUTAGE_BACK_OFF);
    return Math.max(benched_at, probed_at) + Math.min(settings.coolFor, inOutage ? hurriedMs : Infinity);
  }
  if (isDoubted(row)) return 0;
  return Math.min(probed_at + settings.probeEvery, Math.max(probed_at, used_at) + settings.probeAfterIdle);
}
