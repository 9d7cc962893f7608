import type { Bus } from '../../backends/bus.ts';
import type { WorkerSettings } from '../../schemas/settings/worker.ts';
import { topics } from '../../schemas/topics.ts';
import type { Log } from '../../support/log.ts';

const LAG_CHECK_MS = 200;
const BACKLOG_CHECK_MS = 5000;
const MAX_UNPUBLISHED_BYTES = 64 * 1024 * 1024;
const MAX_UNSETTLED = 4096;

/** Says whether the crawl stage may start more work, or must wait for what comes after it. */
export class Intake {
  readonly #bus: Bus;
  readonly #settings: WorkerSettings;
  readonly #log: Log;
  #unpublishedBytes = 0;
  #unsettled = 0;
  #pageLag = 0;
  #checkAt = 0;
  #isBackedUp = false;
  #checkBacklogAt = 0;

  constructor(bus: Bus, settings: WorkerSettings, log: Log) {
    this.#log = log;
    this.#bus = bus;
    this.#settings = settings;
  }

  isOpen(now: number): boolean {
    if (now >= this.#checkAt) void this.#checkLag();
    if (now >= this.#checkBacklogAt) void this.#checkBacklog();
    return (
      !this.#isBackedUp &&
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
    this.#pageLag = await this.#lagOf('parse', topics.pages.name).catch(() => this.#pageLag);
    this.#checkAt = Date.now() + LAG_CHECK_MS;
  }

  /** Without this, a long outage of the warehouse would fill the bus's disk, or outlast its retention. */
  async #checkBacklog(): Promise<void> {
    this.#checkBacklogAt = Infinity;
    const lags = [this.#lagOf('curate', topics.documents.name), this.#lagOf('sink', topics.corpus.name)] as const;
    const waiting = await Promise.all(lags).then(
      ([curate, sink]) => curate + sink,
      () => undefined,
    );
    this.#checkBacklogAt = Date.now() + BACKLOG_CHECK_MS;
    // It resumes at half, so that a sink that is only slow does not fill the log.
    const limit = this.#settings.maxDocumentLag / (this.#isBackedUp ? 2 : 1);
    if (waiting === undefined || waiting >= limit === this.#isBackedUp) return;
    this.#isBackedUp = !this.#isBackedUp;
    if (this.#isBackedUp) this.#log.warn(`Fetching pauses: ${waiting} documents wait for the curate and sink stages.`);
    else this.#log.info('Fetching resumes: the curate and sink stages have caught up.');
  }

  async #lagOf(stage: string, topic: string): Promise<number> {
    const { end, committed } = await this.#bus.position(stage, topic);
    return end - committed;
  }
}
