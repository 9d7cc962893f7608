import { threadsToAdd } from '../../control/parser-threads.ts';
import { spareCoresMeter } from '../../support/cores.ts';
import { Semaphore } from '../../support/semaphore.ts';

const REVIEW_MS = 1000;

/** Lets as many batches run at once as threads are worth having. The pool starts a thread for each that runs. */
export class ThreadTurns {
  readonly #turns: Semaphore;
  readonly #most: number;
  readonly #newMeter: typeof spareCoresMeter;
  #review?: NodeJS.Timeout;
  #movedAt = 0;

  constructor(least: number, most: number, newMeter = spareCoresMeter) {
    this.#turns = new Semaphore(least);
    this.#most = most;
    this.#newMeter = newMeter;
  }

  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turns.during(1, work);
    if (this.#turns.hasWaiting && this.#turns.capacity < this.#most) this.#review ??= this.#watchBacklog();
    try {
      return await result;
    } finally {
      this.#movedAt = performance.now();
    }
  }

  #watchBacklog(): NodeJS.Timeout {
    const readSpareCores = this.#newMeter();
    this.#movedAt = performance.now();
    return setInterval(() => {
      const backlog = { spareCores: readSpareCores(), stalledMs: performance.now() - this.#movedAt };
      const added = this.#turns.hasWaiting ? Math.min(threadsToAdd(backlog), this.#most - this.#turns.capacity) : 0;
      this.#turns.widen(added);
      if (this.#turns.hasWaiting && this.#turns.capacity < this.#most) return;
      clearInterval(this.#review);
      this.#review = undefined;
    }, REVIEW_MS).unref();
  }
}
