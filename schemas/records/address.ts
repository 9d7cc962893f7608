import { array, boolean, double, int, nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

/** `hot` and `warm` addresses carry requests. `cold` and `banned` ones cool off, and `retired` ones are gone. */
export type Tier = 'hot' | 'warm' | 'cold' | 'banned' | 'retired';

/** The terms on which an address joined the pool. */
const addressTerms = record('AddressTerms', {
  pool: string,
  /** The list or provider that it came from, by a name with no secrets. */
  source: string,
  region: string,
  tags: array(string),
  /** One endpoint with many exits. */
  gateway: boolean,
  /** A provider's route, encrypted. Empty for a list's, which each worker reads from its own copy. */
  sealed: string,
  max_connections: int,
  max_rate: double,
  lifetime_ms: nullable(double),
  /** No request starts after this, which is shortly before the lifetime ends. */
  retires_at: nullable(timestamp),
});

/** A `doubt` is a failure that may be the address's fault. It calls for a probe, and leaves the score alone. */
export type SignalKind = 'fetch' | 'doubt' | 'probe' | 'retire';

export const ipSignal = record('IpSignal', {
  address: string,
  kind: oneOf<SignalKind>(),
  ok: boolean,
  reason: string,
  latency_ms: int,
  /** The share of the address's connections that other requests held. */
  load: double,
  /** Set on the probe with which an address joins the pool. */
  terms: nullable(addressTerms),
  at: timestamp,
});

const standing = {
  address: string,
  tier: oneOf<Tier>(),
  /** From 0 to 100. */
  score: int,
  /** Why it is in its tier. */
  reason: string,
  success_rate: double,
  latency_ms: int,
  load: double,
  scored_at: timestamp,
};

/** All that is known of an address. Whoever scores it next starts from this. */
export const ipScore = record('IpScore', {
  ...standing,
  terms: addressTerms,
  /** The last hour's failures, in spans of a few minutes. */
  failures: array(record('FailureSpan', { since: timestamp, count: int })),
  /** Scores in a row that were low enough for a ban. */
  lows: int,
  /** Successes since it last became warm. */
  earned: int,
  /** When a fetcher last doubted it. It carries nothing until a later probe has passed. */
  doubted_at: timestamp,
  benched_at: timestamp,
  probed_at: timestamp,
  /** The end of the last window in which it carried requests. */
  used_at: timestamp,
});

/** One change of a score, as the warehouse keeps it. */
export const ipHistory = record('IpHistory', {
  ...standing,
  pool: string,
  source: string,
  region: string,
  tags: array(string),
  /** In the window that gave this score. */
  requests: int,
  failures_last_hour: int,
  retires_at: nullable(timestamp),
});

/** What one worker needs of one part of the pool. */
export const ipDemand = record('IpDemand', {
  worker: string,
  pool: string,
  region: string,
  tag: string,
  /** How many addresses its requests would keep fully busy. */
  addresses: double,
  /** Whether requests had to wait for one. */
  short: boolean,
  at: timestamp,
});

/** What has been bought from a provider, kept so that the cap and the call rate outlast a supplier. */
export const ipPurchases = record('IpPurchases', {
  source: string,
  next_call_at: timestamp,
  /** Calls in a row that brought nothing that works. */
  fruitless: int,
  last_batch: int,
  bought: array(record('PurchaseSpan', { since: timestamp, count: int })),
});

export type AddressTerms = ValueOf<typeof addressTerms>;
export type IpSignal = ValueOf<typeof ipSignal>;
export type IpScore = ValueOf<typeof ipScore>;
export type IpHistory = ValueOf<typeof ipHistory>;
export type IpDemand = ValueOf<typeof ipDemand>;
export type IpPurchases = ValueOf<typeof ipPurchases>;
