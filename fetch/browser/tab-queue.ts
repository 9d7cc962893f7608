/** A site keeps its place for at most this many pages in a row, so that other sites get their turn. */
const LONGEST_RUN = 20;

/**
 * Lets a fixed number of pages into the browser. A page that ends hands its place to the next of its own site, which can
 * use the same tab. In order of arrival, sites would alternate, and nearly every page would pay for a new one.
 */
export class TabQueue {
  #free: number;
  readonly #waiting: { key: string; enter(run: number): void }[] = [];

  constructor(places: number) {
    this.#free = places;
  }

  async during<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const run = await this.#enter(key);
    try {
      return await work();
    } finally {
      this.#leave(key, run);
    }
  }

  /** Gives the page's number in its site's run. */
  async #enter(key: string): Promise<number> {
    if (this.#free === 0) return new Promise((enter) => this.#waiting.push({ key, enter }));
    this.#free--;
    return 1;
  }

  #leave(key: string, run: number): void {
    const own = run < LONGEST_RUN ? this.#waiting.findIndex((page) => page.key === key) : -1;
    const [next] = this.#waiting.splice(Math.max(own, 0), 1);
    if (next) next.enter(own < 0 ? 1 : run + 1);
    else this.#free++;
  }
}
