import type { ControlSettings } from '../schemas/settings/control.ts';
import type { Outcome } from './outcome.ts';

/** The most that the user and the site allow, whatever the host could take. */
export interface Ceilings {
  maxRate: number;
  maxConnections: number;
  crawlDelayMs: number;
}

/** Says when a host may be sent its next request. */
export class HostPace {
  open = 0;
  /** No request goes out before this. It is stored, so that the host's next owner keeps to it. */
  heldUntil = 0;
  #lastStartAt = -Infinity;
  #lastEndAt = -Infinity;

  /** For a host whose last owner may have sent it a request just now. */
  inherited(now: number): void {
    this.#lastStartAt = now;
  }

  /** Infinity until an open request ends. */
  readyAt({ maxRate, maxConnections, crawlDelayMs }: Ceilings): number {
    // Crawl-delay is read the strict way: one request at a time, and the delay counts from the response.
    if (this.open >= (crawlDelayMs > 0 ? 1 : maxConnections)) return Infinity;
    return Math.max(
      this.heldUntil,
      this.#lastStartAt + 1000 / maxRate,
      crawlDelayMs > 0 ? this.#lastEndAt + crawlDelayMs : 0,
    );
  }

  started(now: number): void {
    this.open++;
    this.#lastStartAt = now;
  }

  ended({ blame, retryAfterMs }: Outcome, now: number, settings: ControlSettings): void {
    this.open--;
    this.#lastEndAt = now;
    if (blame === 'host' && retryAfterMs !== undefined) {
      this.heldUntil = Math.max(this.heldUntil, now + Math.min(retryAfterMs, settings.maxRetryAfter));
    }
  }
}
