import { int, nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';
import type { LinkKind } from './link.ts';
import { pacing } from './pacing.ts';

/**
 * `guess` is a look for a listing that the site has not named, and `resource` a rendered page's script or data.
 * `session` is a step of signing in, or a request whose answer put the session in doubt.
 */
export type FetchKind = LinkKind | 'robots' | 'tdmrep' | 'license' | 'guess' | 'session' | 'resource';

/** `rejected` is a final answer such as 404, `refused` a request to slow down, and `skipped` a body left unread. */
export type OutcomeKind = 'ok' | 'redirect' | 'rejected' | 'refused' | 'error' | 'skipped';

/** What a failure is charged to. `pair` is one host with one address, and `self` is Weir's own side. */
export type Blame = 'none' | 'url' | 'host' | 'address' | 'pair' | 'self';

/** One request. */
export const fetch = record('Fetch', {
  id: string,
  job: string,
  url: string,
  host: string,
  domain: string,
  kind: oneOf<FetchKind>(),
  attempt: int,
  /** Zero if no response came. */
  status: int,
  outcome: oneOf<OutcomeKind>(),
  reason: string,
  blame: oneOf<Blame>(),
  /** The proxy or local address used. Empty for the machine's own. */
  address: string,
  worker: string,
  bytes: int,
  latency_ms: int,
  started_at: timestamp,
  pacing: nullable(pacing),
});

export type Fetch = ValueOf<typeof fetch>;
