import { LRUCache } from 'lru-cache';

const MIN_AGE_MS = 900;
const MAX_AGE_MS = 5 * 60_000;

interface Entry {
  answer: Promise<unknown>;
  staleAt: number;
  tookMs: number;
}

/**
 * Shares answers among all who ask, and keeps a costly one for longer. So more open pages add no load, a larger crawl
 * is asked less often, and no question piles up in an outage.
 */
export class Thrift {
  readonly #entries = new LRUCache<string, Entry>({ max: 200 });
  readonly #restFactor: number;

  /** An answer serves for `restFactor` times what it costs. */
  constructor({ restFactor }: { restFactor: number }) {
    this.#restFactor = restFactor;
  }

  ask<Answer>(question: string, work: () => Promise<Answer>): Promise<Answer> {
    const askedAt = performance.now();
    const known = this.#entries.get(question);
    if (known && askedAt < known.staleAt) return known.answer as Promise<Answer>;

    const entry = { answer: work(), staleAt: Infinity, tookMs: 0 };
    this.#entries.set(question, entry);
    entry.answer.then(
      () => {
        entry.tookMs = performance.now() - askedAt;
        // One slow answer may only have waited for a start or an outage. Two in a row are what it costs.
        const restMs = Math.min(entry.tookMs, known?.tookMs ?? 0) * this.#restFactor;
        entry.staleAt = performance.now() + Math.min(MAX_AGE_MS, Math.max(MIN_AGE_MS, restMs));
      },
      () => {
        entry.staleAt = 0;
      },
    );
    return entry.answer;
  }
}
