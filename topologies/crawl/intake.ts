import type { Bus } from '../../backends/bus.ts';
import type { WorkerSettings } from '../../schemas/settings/worker.ts';
import { topics } from '../../schemas/topics.ts';

const LAG_CHECK_MS = 200;
const MAX_UNPUBLISHED_BYTES = 64 * 1024 * 1024;
const MAX_UNSETTLED = 4096;

/** Says whether the crawl stage may start more work, or must wait for what comes after it. */
export class Intake {
  readonly #bus: Bus;
  readonly #settings: WorkerSettings;
  #unpublishedBytes = 0;
  #unsettled = 0;
  #pageLag = 0;
  #checkAt = 0;

  constructor(bus: Bus, settings: WorkerSettings) {
    this.#bus = bus;
    this.#settings = settings;
  }

  isOpen(now: number): boolean {
    if (now >= this.#checkAt) void this.#checkLag();
    return (
      this.#pageLag < this.#settings.maxPageLag &&
      this.#unpublishedBytes < MAX_UNPUBLISHED_BYTES &&
      this.#unsettled < MAX_UNSETTLED
    );
  }

  /** Counts a result until the returned function is called, once it is both published and settled. */
  hold(bytes: number): () => void {
    this.#unpublishedBytes += bytes;
    this.#unsettled++;
    return () => {
      this.#unpublishedBytes -= bytes;
      this.#unsettled--;
    };
  }

  async #checkLag(): Promise<void> {
    this.#checkAt = Infinity;
    // While the bus is out of reach the last figure stands, and the bounds on unpublished results hold the crawl.
    const position = await this.#bus.position('parse', topics.pages.name).catch(() => undefined);
    if (position) this.#pageLag = position.end - position.committed;
    this.#checkAt = Date.now() + LAG_CHECK_MS;
  }
}
