import { until } from '../support/wait.ts';
import type { Graph } from './graph.ts';
import { hasWork, isDone, type Progress, readProgress } from './progress.ts';

const POLL_MS = 150;
/** On servers a reading takes a dozen requests, and with so many URLs queued the end is not near. */
const FAR_FROM_END = { queued: 200, pollMs: 750 };

/** Watches for the end of one run of `weir crawl`. `isOwn` names the jobs that the run waits for. */
export class CrawlEnd {
  /** False once only other jobs have work, since their traffic would hide the moment when the last own page has passed. */
  mayFetch = true;
  readonly #graph: Graph;
  readonly #isOwn: (job: string) => boolean;
  #hasAllSeeds = false;

  constructor(graph: Graph, isOwn: (job: string) => boolean) {
    this.#graph = graph;
    this.#isOwn = isOwn;
  }

  /** Until this is called, an idle crawl only waits for its seeds. */
  seedsEnded(): void {
    this.#hasAllSeeds = true;
  }

  /** Resolves when the crawl is done, or `goesOn` says no. */
  async reached(
    sources: Parameters<typeof readProgress>[1],
    goesOn: () => boolean,
    onProgress?: (progress: Progress) => void,
  ): Promise<void> {
    let earlier: Progress | undefined;
    let readAt = 0;
    await until(async () => {
      if (!goesOn()) return true;
      if (performance.now() < readAt) return false;
      const hadAllSeeds = this.#hasAllSeeds;
      const later = await readProgress(this.#graph, sources, { workOnly: true });
      onProgress?.(later);
      const working = later.jobs.filter(hasWork);
      if (working.some(({ job, queued }) => this.#isOwn(job) && queued > FAR_FROM_END.queued))
        readAt = performance.now() + FAR_FROM_END.pollMs;
      if (!hadAllSeeds) return false;
      this.mayFetch = working.length === 0 || working.some(({ job }) => this.#isOwn(job));
      const done = isDone(this.#graph.workEdges, [earlier, later], this.#isOwn);
      earlier = later;
      return done;
    }, POLL_MS);
  }
}
