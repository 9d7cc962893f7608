import type { IpHistory, IpScore, IpSignal } from '../../schemas/records/address.ts';
import type { EgressSettings } from '../../schemas/settings/pool.ts';
import { tombstone, type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import type { Log } from '../../support/log.ts';
import { totalOf } from '../spans.ts';
import { HOUR_MS } from './score.ts';
import { afterDoubt, afterProbe, afterWindow, newRow, type Tally } from './tiers.ts';

/** A row as users see it, without its sealed route or its bookkeeping. */
export function standingOf(row: IpScore): Omit<IpHistory, 'requests'> {
  const { address, tier, score, reason, success_rate, latency_ms, load, scored_at } = row;
  const { pool, source, region, tags, retires_at } = row.terms;
  const failures_last_hour = totalOf(row.failures, HOUR_MS, scored_at);
  const measures = { success_rate, latency_ms, failures_last_hour, load };
  return { address, pool, source, region, tags, tier, score, reason, ...measures, retires_at, scored_at };
}

const historyOf = (row: IpScore, requests: number) => write(topics.ipHistory, { ...standingOf(row), requests });

/** The addresses' rows, and the records that each change to one gives. */
export class ScoreBook {
  readonly #rows = new Map<string, IpScore>();
  readonly #settings: EgressSettings;
  readonly #log: Log;

  constructor(settings: EgressSettings, log: Log) {
    this.#settings = settings;
    this.#log = log;
  }

  /** Takes a row from the table. This worker's own rows come back too, and may be out of date by then. */
  restore(address: string, row: IpScore | null): void {
    if (!row) this.#rows.delete(address);
    else if (row.scored_at > (this.#rows.get(address)?.scored_at ?? 0)) this.#rows.set(address, row);
  }

  /** For the signals that cannot wait for a window. */
  hear(signal: IpSignal, now: number): Write[] {
    const { address, kind, terms, reason } = signal;
    if (kind === 'fetch') return [];
    const row = this.#rows.get(address) ?? (terms && newRow(address, terms));
    if (!row) return [];
    if (kind === 'doubt') return this.#change(row, afterDoubt(row, signal), 0, now);
    if (kind === 'probe') return this.#change(row, afterProbe(row, signal, this.#settings), 0, now);
    // It has been bought or listed again since.
    if (signal.at < row.probed_at) return [];
    this.#rows.delete(address);
    const last = historyOf({ ...row, tier: 'retired', reason, scored_at: Math.max(now, row.scored_at + 1) }, 0);
    return [tombstone(topics.ipScores, address), last];
  }

  score(address: string, tally: Tally, endsAt: number, now: number): Write[] {
    const row = this.#rows.get(address);
    const requests = tally.successes + tally.failures;
    return row ? this.#change(row, afterWindow(row, tally, endsAt, this.#settings, now), requests, now) : [];
  }

  #change(before: IpScore, after: IpScore, requests: number, now: number): Write[] {
    if (after === before) return [];
    const row = { ...after, scored_at: Math.max(now, before.scored_at + 1) };
    const { address, tier, reason, terms } = row;
    this.#rows.set(address, row);
    if (tier === 'banned' && before.tier !== 'banned')
      this.#log.warn(`Banned ${address}: ${reason}`, { address, pool: terms.pool, reason });
    const isNews = requests > 0 || tier !== before.tier || before.scored_at === 0;
    return [write(topics.ipScores, row), ...(isNews ? [historyOf(row, requests)] : [])];
  }
}
