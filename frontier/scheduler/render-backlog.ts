import type { Host } from './host.ts';

const MAX_PAGES = 128;

/** A worker's fetched pages that wait for the browser or are in it. While it is full, jobs that render start no page. */
export class RenderBacklog {
  readonly #maxBytes: number;
  #pages = 0;
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get isFull(): boolean {
    return this.#pages >= MAX_PAGES || this.#bytes >= this.#maxBytes;
  }

  /** Gives the function that takes the page out again. */
  enter(host: Pick<Host, 'rendering' | 'wake'>, bytes: number): () => void {
    const count = (change: 1 | -1) => {
      this.#pages += change;
      this.#bytes += change * bytes;
      host.rendering.pages += change;
    };
    count(1);
    return () => {
      count(-1);
      host.wake();
    };
  }
}
