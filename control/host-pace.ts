import type { Bound, Pacing } from '../schemas/records/pacing.ts';
import type { Rate } from '../schemas/records/rate.ts';
import type { ControlSettings } from '../schemas/settings/control.ts';
import { afterRequest, breakerState, HEALTHY } from './host-breaker.ts';
import type { Outcome } from './outcome.ts';
import { asksToSlow, signalOf } from './signal.ts';

/** A request that goes out this much later than it could have was waiting for something else. */
const PROMPT_MS = 50;
/** What each answer adds to an eased rate. It matters only while no controller takes over. */
const RECOVERY = 1.003;
const MAX_INT = 2 ** 31 - 1;

/** The most that the user and the site allow, whatever the host could take. */
export interface Ceilings {
  maxRate: number;
  maxConnections: number;
  crawlDelayMs: number;
}

export interface Limits extends Ceilings {
  /** The host's row in the `rates` table. */
  learnt: Rate | undefined;
  settings: ControlSettings;
}

export type Departure = Omit<Pacing, 'own_delay_ms' | 'breaker'>;

export interface Ending {
  outcome: Outcome;
  startedAt: number;
  sentRate: number;
  /** A site's own file has its own patience, and does not count towards the breaker. */
  attempt: 'first' | 'retry' | 'site-file';
}

/** Nobody vouches for an expired limit, so it may still slow a host but not speed it up. */
function limitOf(name: 'rate' | 'connections', start: number, learnt: Rate | undefined, now: number): number {
  if (!learnt) return start;
  return now < learnt.expires_at ? learnt[name] : Math.min(learnt[name], start);
}

/** Says when a host may be sent its next request: the latest of what ceilings, controller, reflexes and breaker allow. */
export class HostPace {
  open = 0;
  /** No request goes out before this. It is stored, so that the host's next owner keeps to it. */
  heldUntil = 0;
  /** Stored too. */
  breaker = HEALTHY;
  /** Requests in a row that the host has served. */
  streak = 0;
  #lastStartAt = -Infinity;
  /** When the last request was due. Counting from here keeps late timers from lowering a learnt rate. */
  #lastDueAt = -Infinity;
  #lastEndAt = -Infinity;
  /** When a request ended while all that the controller allows were open. */
  #unblockedAt = -Infinity;
  #connections = Infinity;
  #gapMs = 0;
  #eased?: { rate: number; at: number };

  /** For a host whose last owner may have sent it a request, or had an answer, as late as `at`. */
  inherited(at: number): void {
    this.#lastStartAt = this.#lastEndAt = at;
  }

  /** When its breaker opened, if that is so long ago that its URLs wait no more. */
  givenUpSince(now: number): number | undefined {
    const { open } = this.breaker;
    return open?.isGivenUp && now < open.until ? open.since : undefined;
  }

  /** Infinity until an open request ends. */
  readyAt(limits: Limits, now: number): number {
    const { maxRate, maxConnections, crawlDelayMs, learnt, settings } = limits;
    const { open: tripped } = this.breaker;
    const connections = limitOf('connections', settings.startConnections, learnt, now);
    // Crawl-delay is read the strict way: one request at a time, and the delay counts from the response.
    if (this.open >= (crawlDelayMs > 0 || tripped ? 1 : Math.min(connections, maxConnections))) return Infinity;
    return Math.max(
      this.heldUntil,
      tripped && !tripped.isGivenUp ? tripped.until : 0,
      this.#lastStartAt + 1000 / Math.min(maxRate, this.#reflexRate(limits)),
      this.#lastDueAt + 1000 / limitOf('rate', settings.startRate, learnt, now),
      crawlDelayMs > 0 ? this.#lastEndAt + crawlDelayMs : 0,
    );
  }

  started(limits: Limits, now: number): Departure {
    const { maxRate, maxConnections, crawlDelayMs, learnt, settings } = limits;
    const rate = limitOf('rate', settings.startRate, learnt, now);
    const connections = limitOf('connections', settings.startConnections, learnt, now);
    const max_rate = Math.min(maxRate, 1000 / crawlDelayMs);
    const max_connections = crawlDelayMs > 0 ? 1 : Math.min(maxConnections, MAX_INT);
    const allowed = Math.min(rate, max_rate, this.#reflexRate(limits));
    const dueAt = this.#lastDueAt + 1000 / rate;

    let bound_by: Bound = 'other';
    if (this.#unblockedAt > this.#lastStartAt + 1000 / allowed) {
      if (now - this.#unblockedAt <= PROMPT_MS && connections < max_connections) bound_by = 'connections';
    } else if (now - dueAt <= PROMPT_MS && allowed === rate && rate < max_rate) bound_by = 'rate';

    // A pause says nothing of the rate around it, so it counts as no more than a few gaps.
    const gapMs = Math.min(now - this.#lastStartAt, 4000 / allowed);
    const isPaced = now - this.#lastStartAt <= 1000 / allowed + PROMPT_MS && this.#unblockedAt <= this.#lastStartAt;
    if (isPaced || this.#gapMs === 0) this.#gapMs = 1000 / allowed;
    else if (this.heldUntil <= this.#lastStartAt) this.#gapMs += (gapMs - this.#gapMs) / 4;

    this.#lastDueAt = bound_by === 'rate' ? Math.max(dueAt, now - 500 / rate) : now;
    this.#lastStartAt = now;
    this.#connections = connections;
    const sent_rate = Math.min(allowed, 1000 / this.#gapMs);
    return { bound_by, rate, connections, max_rate, max_connections, sent_rate, open: ++this.open };
  }

  ended({ outcome, startedAt, sentRate, attempt }: Ending, now: number, settings: ControlSettings): void {
    const { kind, blame, reason, retryAfterMs } = outcome;
    if (this.open-- >= this.#connections) this.#unblockedAt = now;
    this.#lastEndAt = now;
    if (blame === 'host' && retryAfterMs !== undefined) {
      this.heldUntil = Math.max(this.heldUntil, now + Math.min(retryAfterMs, settings.maxRetryAfter));
    }

    const isTrial = breakerState(this.breaker, now) === 'half-open';
    const signal = signalOf(kind, blame, reason, attempt === 'retry' && !isTrial);
    if (signal === 'none') return;
    if (attempt !== 'site-file' || (isTrial && signal !== 'served'))
      this.breaker = afterRequest(this.breaker, signal !== 'served', now, settings);
    if (signal === 'served' && this.#eased) this.#eased.rate *= RECOVERY;
    // Requests that were already on their way tell of the same excess, and do not cut again.
    if (asksToSlow(signal) && startedAt >= (this.#eased?.at ?? 0)) {
      const mayBeChance = signal === 'strain' && this.streak >= settings.calmRequests;
      const factor = mayBeChance ? Math.sqrt(settings.cutFactor) : settings.cutFactor;
      this.#eased = { rate: Math.max(settings.minRate, sentRate * factor), at: now };
    }
    this.streak = signal === 'served' ? this.streak + 1 : 0;
  }

  /** Easing off lasts until the controller has seen the refusal that caused it. */
  #reflexRate({ learnt, settings }: Limits): number {
    if (this.#eased && learnt && learnt.decided_at > this.#eased.at) this.#eased = undefined;
    const isFailing = this.streak === 0 && this.breaker.failingSince !== undefined;
    return Math.min(this.#eased?.rate ?? Infinity, isFailing ? settings.failingRate : Infinity);
  }
}
