export type Release = () => void;

/** Shares out an amount, such as bytes, in the order of asking. Whoever asks for more than all of it gets it alone. */
export class Semaphore {
  #capacity: number;
  readonly #waiting: { amount: number; grant(release: Release): void }[] = [];
  #taken = 0;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get capacity(): number {
    return this.#capacity;
  }

  get hasWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  widen(amount: number): void {
    this.#capacity += amount;
    this.#serve();
  }

  take(amount: number): Promise<Release> {
    return new Promise((grant) => {
      this.#waiting.push({ amount, grant });
      this.#serve();
    });
  }

  async during<Result>(amount: number, work: () => Promise<Result>): Promise<Result> {
    const release = await this.take(amount);
    return work().finally(release);
  }

  #serve(): void {
    for (let first = this.#waiting[0]; first; first = this.#waiting[0]) {
      const { amount, grant } = first;
      if (this.#taken > 0 && this.#taken + amount > this.capacity) return;
      this.#waiting.shift();
      this.#taken += amount;
      grant(() => {
        this.#taken -= amount;
        this.#serve();
      });
    }
  }
}
