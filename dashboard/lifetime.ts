import { LRUCache } from 'lru-cache';
import { until } from '../support/wait.ts';

/** A page asks every 2 s, so one that has not asked for this long is closed. */
const VIEWER_SILENCE_MS = 6000;
const MOST_VIEWERS = 100;
const LONGEST_WAIT_MS = 8000;

export interface Owner {
  /** The server runs beside a worker, and stops with it. */
  isWorker: boolean;
  /** The command that serves the same crawl once this server has stopped. */
  comeBack: string;
}

/** Whether the server is starting or ending. Before it ends, the pages that are open get their final figures. */
export class Lifetime {
  /** Resolves when both the owner and the warehouse have started. */
  readonly started: Promise<true>;
  ownerStarted = () => {};
  isEnding = false;
  readonly #viewers = new LRUCache<string, true>({ max: MOST_VIEWERS, ttl: VIEWER_SILENCE_MS, ttlAutopurge: true });

  constructor(
    readonly owner: Owner,
    warehouseStarted: Promise<unknown>,
  ) {
    const ownerStarted = new Promise<void>((resolve) => {
      this.ownerStarted = resolve;
    });
    this.started = Promise.allSettled([ownerStarted, warehouseStarted]).then(() => true);
  }

  saw(viewer: string): void {
    if (viewer) this.#viewers.set(viewer, true);
  }

  left(viewer: string): void {
    this.#viewers.delete(viewer);
  }

  /** Resolves when every open page has left, which is at once if there is none. */
  async end(): Promise<void> {
    this.isEnding = true;
    await until(() => this.#viewers.size === 0, 50, LONGEST_WAIT_MS);
  }
}
