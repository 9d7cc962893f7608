import { readFacts } from '../runtime/account/read-facts.ts';
import { watchAccount } from '../runtime/account/watch.ts';
import type { Account } from '../runtime/account.ts';
import { CrawlEnd } from '../runtime/crawl-end.ts';
import type { Progress } from '../runtime/progress.ts';
import { withStopTimeout } from '../runtime/stopping.ts';
import type { WorkerOptions } from '../runtime/worker.ts';
import { messageOf } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import { startServedWorker } from './dashboard.ts';
import type { JobPublisher } from './job-publisher.ts';
import type { Session } from './session.ts';
import { sourcesOf } from './sources.ts';
import type { Ending } from './summary.ts';

export interface RunHooks {
  /** Stops the crawl cleanly: what was fetched is stored, and a later run resumes. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Gets the crawl's state, its time left and its failing hosts, every few seconds. */
  onAccount?: (account: Account) => void;
  /** Replaces the DNS resolver, or adds certificate authorities. */
  network?: WorkerOptions['network'];
}

function followAccount(session: Session, onAccount: (account: Account) => void): () => void {
  const sources = sourcesOf(session);
  return watchAccount(
    () => readFacts(graph, sources, '', Date.now()),
    onAccount,
    (error) => session.log.debug(`Cannot read the crawl's state: ${messageOf(error)}`),
  );
}

/** The worker of one `weir crawl`, and what ended it. */
export class CrawlRun {
  readonly #hooks: RunHooks;
  readonly #endsAt: number;
  #cutShortBy?: Ending;

  /** `endsAt` is on the clock of `performance.now()`. */
  constructor(hooks: RunHooks, endsAt: number) {
    this.#hooks = hooks;
    this.#endsAt = endsAt;
  }

  get ending(): Ending {
    return this.#cutShortBy ?? 'done';
  }

  goesOn(): boolean {
    if (this.#hooks.signal?.aborted) this.#cutShortBy ??= 'interrupted';
    if (performance.now() >= this.#endsAt) this.#cutShortBy ??= 'time-limit';
    return this.#cutShortBy === undefined;
  }

  /** Runs every stage until `fed` has resolved and the published jobs are done, or the run is cut short. */
  async untilEnd(session: Session, jobs: JobPublisher, fed: Promise<unknown>): Promise<void> {
    const { signal, onProgress, onAccount, network } = this.#hooks;
    const { settings, records } = session;
    const end = new CrawlEnd(graph, (job) => jobs.has(job));
    const worker = await startServedWorker(session, {
      stages: [],
      network,
      mayFetch: () => end.mayFetch,
      runsFor: settings.jobName,
    });
    const stopFollowing = onAccount && followAccount(session, onAccount);
    const feeding = fed.then(() => end.seedsEnded()).then(() => worker.failure);
    let isOver = false;
    const reached = end.reached({ ...worker.context, records }, () => !isOver && this.goesOn(), onProgress);
    let fault: unknown;
    const crawled = Promise.race([reached, feeding, worker.failure])
      .catch((error) => {
        fault = error;
        throw error;
      })
      .finally(() => {
        isOver = true;
        stopFollowing?.();
        return worker.stop({ drain: true, cause: this.ending, fault });
      });
    await withStopTimeout(crawled, signal, settings.worker.stopTimeout);
  }
}
