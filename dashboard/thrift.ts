import { LRUCache } from 'lru-cache';

const MIN_AGE_MS = 900;

/** A slow answer may have waited out an outage, and the next should not be put off for long because of it. */
const MAX_AGE_MS = 30_000;

/**
 * Shares answers among all who ask, and keeps a costly one for longer. So more open pages add no load, a larger crawl
 * is asked less often, and no question piles up in an outage.
 */
export class Thrift {
  readonly #answers = new LRUCache<string, { answer: Promise<unknown>; staleAt: number }>({ max: 200 });

  readonly #restFactor: number;

  /** An answer serves for `restFactor` times what it took. */
  constructor({ restFactor }: { restFactor: number }) {
    this.#restFactor = restFactor;
  }

  ask<Answer>(question: string, work: () => Promise<Answer>): Promise<Answer> {
    const askedAt = performance.now();
    const known = this.#answers.get(question);
    if (known && askedAt < known.staleAt) return known.answer as Promise<Answer>;

    const entry = { answer: work(), staleAt: Infinity };
    this.#answers.set(question, entry);
    entry.answer.then(
      () => {
        const now = performance.now();
        entry.staleAt = now + Math.min(MAX_AGE_MS, Math.max(MIN_AGE_MS, (now - askedAt) * this.#restFactor));
      },
      () => {
        entry.staleAt = 0;
      },
    );
    return entry.answer;
  }
}
