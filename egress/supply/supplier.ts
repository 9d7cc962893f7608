import { mergeMap, Subject } from 'rxjs';
import type { AddressTerms, IpScore } from '../../schemas/records/address.ts';
import type { EgressSettings } from '../../schemas/settings/pool.ts';
import type { Write } from '../../schemas/topic.ts';
import { isDoubted, isServing } from '../health/tiers.ts';
import { signal } from '../signals.ts';
import type { Candidate, Keyring } from './keyring.ts';
import type { Probe } from './probe.ts';
import { probeDueAt } from './probe-plan.ts';
import type { Stock } from './purchasing.ts';
import { matches, type Selector } from './sources.ts';

/** How long a signal is given to show in the scores, before it is sent again. */
const ECHO_MS = 30_000;
/** Addresses that failed together come back together, so the hurry goes on after the first is back. */
const OUTAGE_LINGERS_MS = 30_000;

export interface SupplierOptions {
  settings: EgressSettings;
  keyring: Keyring;
  probe: Probe;
  /** The `ip-scores` table, kept up to date by the caller. */
  rows: ReadonlyMap<string, IpScore>;
  emit(write: Write): void;
}

const partOf = ({ pool, region, tags }: AddressTerms) => `${pool} ${region} ${tags}`;

/** Brings addresses into the pool, probes them when that is due, and retires them. */
export class Supplier {
  readonly #options: SupplierOptions;
  /** The addresses with a probe under way, or a signal that has yet to show in their row. */
  readonly #awaited = new Map<string, { sentAt: number; until: number; joining?: AddressTerms }>();
  /** Apart, so that a doubt does not wait behind the first probes of a long list. */
  readonly #probes = { urgent: new Subject<() => Promise<void>>(), other: new Subject<() => Promise<void>>() };
  readonly #running;
  readonly #outageAt = new Map<string, number>();
  #offered = new Map<string, Candidate>();

  constructor(options: SupplierOptions) {
    this.#options = options;
    this.#running = Object.values(this.#probes).map((probe$) =>
      probe$.pipe(mergeMap((run) => run(), options.settings.probeConcurrency)).subscribe(),
    );
  }

  tend(now: number): void {
    const { rows, keyring, settings } = this.#options;
    for (const [address, { sentAt, until }] of this.#awaited)
      if (now >= until || (rows.get(address)?.probed_at ?? 0) >= sentAt) this.#awaited.delete(address);
    this.#offerLists(now);

    const working = new Set<string>();
    // A pool whose first probes are still under way has not failed.
    for (const { joining } of this.#awaited.values()) if (joining) working.add(partOf(joining));
    for (const row of rows.values()) if (isServing(row)) working.add(partOf(row.terms));
    for (const row of rows.values()) {
      const { address, terms } = row;
      if (this.#awaited.has(address)) continue;
      const reason = this.#whyRetire(row, now);
      if (reason) this.#retire(address, reason, now);
      else if (now >= probeDueAt(row, !isServing(row) && this.#inOutage(partOf(terms), working, now), settings)) {
        const route = keyring.routeOf(address, terms);
        if (route) void this.#probe({ address, route, terms }, row);
        else this.#retire(address, "it was bought with another provider's URL or secret", now);
      }
    }
  }

  /** Resolves as soon as one proves to be new and to work, or with false once none has. */
  admit(candidates: Candidate[]): Promise<boolean> {
    const isNew = ({ address, terms }: Candidate) =>
      (terms.retires_at ?? 0) > (this.#options.rows.get(address)?.terms.retires_at ?? 0) ||
      !this.#options.rows.has(address);
    const probes = candidates.filter(isNew).map((candidate) => this.#probe(candidate));
    return new Promise((resolve) => {
      for (const probe of probes) void probe.then((ok) => ok && resolve(true));
      void Promise.all(probes).then(() => resolve(false));
    });
  }

  stockOf(selector: Selector): Stock {
    const isWanted = (terms: AddressTerms) => matches(terms, selector);
    return {
      serving: [...this.#options.rows.values()].flatMap((row) => (isServing(row) ? row.terms : [])).filter(isWanted),
      joining: [...this.#awaited.values()].flatMap(({ joining }) => joining ?? []).filter(isWanted),
    };
  }

  /** Drops the probes that have not started. */
  stop(): void {
    for (const running of this.#running) running.unsubscribe();
  }

  /** A new supplier offers every line, since what was wrong with one may have been mended meanwhile. */
  #offerLists(now: number): void {
    const { keyring } = this.#options;
    keyring.refresh(now);
    if (keyring.listed === this.#offered) return;
    for (const [address, candidate] of keyring.listed) {
      const isChanged = JSON.stringify(candidate) !== JSON.stringify(this.#offered.get(address));
      if (isChanged && now < (candidate.terms.retires_at ?? Infinity)) void this.#probe(candidate);
    }
    this.#offered = keyring.listed;
  }

  #inOutage(part: string, working: Set<string>, now: number): boolean {
    if (!working.has(part)) this.#outageAt.set(part, now);
    return now - (this.#outageAt.get(part) ?? -Infinity) < OUTAGE_LINGERS_MS;
  }

  #whyRetire({ address, terms, tier, benched_at, probed_at }: IpScore, now: number): string | undefined {
    const { keyring, settings } = this.#options;
    if (now >= (terms.retires_at ?? Infinity)) return 'its lifetime is ending';
    if (!terms.sealed) return keyring.listed.has(address) ? undefined : 'it is no longer listed';
    if (!keyring.sources.some(({ name }) => name === terms.source)) return 'its provider is no longer set';
    // A provider has others to sell, so its dead addresses are not kept for ever.
    return tier === 'banned' && probed_at - benched_at >= settings.coolFor ? 'it did not recover' : undefined;
  }

  #retire(address: string, reason: string, now: number): void {
    this.#awaited.set(address, { sentAt: Infinity, until: now + ECHO_MS });
    this.#options.emit(signal('retire', address, now, { reason }));
  }

  /** With no row, the address is joining. */
  #probe({ address, route, terms }: Candidate, row?: IpScore): Promise<boolean> {
    const joining = row ? undefined : terms;
    const isUrgent = row !== undefined && isServing(row) && isDoubted(row);
    const thorough = !row || isUrgent || !isServing(row);
    this.#awaited.set(address, { sentAt: Infinity, until: Infinity, joining });
    return new Promise((resolve) => {
      this.#probes[isUrgent ? 'urgent' : 'other'].next(async () => {
        // The time of its start, so that a doubt which comes up meanwhile gets a probe of its own.
        const sentAt = Math.max(
          Date.now(),
          row?.doubted_at ?? 0,
          (this.#options.rows.get(address)?.probed_at ?? 0) + 1,
        );
        const { ok, reason, latencyMs } = await this.#options.probe(route, { thorough, gateway: terms.gateway });
        this.#awaited.set(address, { sentAt, until: Date.now() + ECHO_MS, joining: ok ? joining : undefined });
        this.#options.emit(
          signal('probe', address, sentAt, { ok, reason, latency_ms: latencyMs, terms: joining ?? null }),
        );
        resolve(ok);
      });
    });
  }
}
