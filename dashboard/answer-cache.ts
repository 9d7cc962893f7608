import { LRUCache } from 'lru-cache';

const MIN_AGE_MS = 900;
const MAX_AGE_MS = 5 * 60_000;

interface Entry {
  answer: Promise<unknown>;
  /** The latest answer that has arrived. */
  last: unknown;
  staleAt: number;
  tookMs: number;
}

/**
 * Shares answers among all who ask, and keeps a costly one for longer. So more open pages add no load, a larger crawl
 * is asked less often, and no question piles up in an outage.
 */
export class AnswerCache {
  readonly #entries = new LRUCache<string, Entry>({ max: 200 });
  readonly #ageFactor: number;

  /** An answer is kept for `ageFactor` times as long as it took to compute. */
  constructor({ ageFactor }: { ageFactor: number }) {
    this.#ageFactor = ageFactor;
  }

  ask<Answer>(question: string, work: () => Promise<Answer>): Promise<Answer> {
    const askedAt = performance.now();
    const known = this.#entries.get(question);
    if (known && askedAt < known.staleAt) return known.answer as Promise<Answer>;

    const entry = { answer: work(), last: known?.last, staleAt: Infinity, tookMs: 0 };
    this.#entries.set(question, entry);
    entry.answer.then(
      (answer) => {
        entry.last = answer;
        entry.tookMs = performance.now() - askedAt;
        // One slow answer may only have met a start-up or an outage, so the quicker of the last two counts.
        const ageMs = Math.min(entry.tookMs, known?.tookMs ?? 0) * this.#ageFactor;
        entry.staleAt = performance.now() + Math.min(MAX_AGE_MS, Math.max(MIN_AGE_MS, ageMs));
      },
      () => {
        entry.staleAt = 0;
      },
    );
    return entry.answer;
  }

  last<Answer>(question: string): Answer | undefined {
    return this.#entries.get(question)?.last as Answer | undefined;
  }

  clear(): void {
    this.#entries.clear();
  }
}
