import type { AddressTerms, IpDemand, IpPurchases } from '../../schemas/records/address.ts';
import type { EgressSettings } from '../../schemas/settings/pool.ts';
import { totalOf, withCount } from '../spans.ts';
import { COUNT } from './provider.ts';
import type { Source } from './sources.ts';

const DAY_MS = 86_400_000;
/** An address is replaced this much of its lifetime before it retires, which leaves time for a call to fail. */
const REPLACE_EARLY = 0.25;
const MAX_REPLACE_EARLY_MS = 60_000;
const MAX_WAIT_AFTER_ERROR_MS = 60_000;
/** Longer, since each of these calls is paid for. */
const MAX_WAIT_AFTER_DUDS_MS = 600_000;

export interface Stock {
  serving: AddressTerms[];
  /** Bought, and still being probed. */
  joining: AddressTerms[];
}

export const noPurchases = (source: string): IpPurchases => ({
  source,
  next_call_at: 0,
  fruitless: 0,
  last_batch: 1,
  bought: [],
});

const lasts = ({ retires_at, lifetime_ms }: AddressTerms, now: number): boolean =>
  (retires_at ?? Infinity) - now > Math.min((lifetime_ms ?? 0) * REPLACE_EARLY, MAX_REPLACE_EARLY_MS);

/** How many addresses to buy for one part of the pool, given each worker's demand on it. */
export function shortfall(demands: IpDemand[], { serving, joining }: Stock, settings: EgressSettings, now: number) {
  const measured = demands.reduce((sum, { addresses }) => sum + addresses, 0);
  // Work that waits is not measured, so the demand is then at least all that there is.
  const demand = demands.some(({ short }) => short) ? Math.max(measured, serving.length) : measured;
  const needed = Math.max(settings.minAddresses, Math.ceil(demand * (1 + settings.headroom)));
  return Math.max(0, needed - [...serving, ...joining].filter((terms) => lasts(terms, now)).length);
}

/** How many of the wanted addresses the day's budget allows. With no count in its URL, a call buys a whole batch. */
export function affordable(wanted: number, source: Source, purchases: IpPurchases, now: number): number {
  const left =
    Math.floor((source.dailyBudget ?? Infinity) / source.price + 1e-9) - totalOf(purchases.bought, DAY_MS, now);
  if (source.from.includes(COUNT)) return Math.max(0, Math.min(wanted, source.maxBatch, left));
  return left >= purchases.last_batch ? purchases.last_batch : 0;
}

export const afterPurchase = (purchases: IpPurchases, count: number, source: Source, now: number): IpPurchases => ({
  ...purchases,
  next_call_at: now + source.callEvery,
  last_batch: count,
  bought: withCount(purchases.bought, count, DAY_MS, now),
});

/** Each call in a row that brings nothing doubles the wait. */
export function afterFruitless(
  purchases: IpPurchases,
  { paid, retryAfterMs = 0 }: { paid: boolean; retryAfterMs?: number },
  { callEvery }: Source,
  now: number,
): IpPurchases {
  const backOffMs = Math.min(
    callEvery * 2 ** purchases.fruitless,
    paid ? MAX_WAIT_AFTER_DUDS_MS : MAX_WAIT_AFTER_ERROR_MS,
  );
  const waitMs = Math.max(callEvery, backOffMs, Math.min(retryAfterMs, DAY_MS));
  return { ...purchases, fruitless: purchases.fruitless + 1, next_call_at: Math.ceil(now + waitMs) };
}
