import { availableParallelism } from 'node:os';
import { Piscina } from 'piscina';
import { memoryBudgetOf } from '../../control/budget.ts';
import { readBlockFiles } from '../../corpus/filters/lists/block-files.ts';
import type { Job, JobBook } from '../../jobs/job.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { WorkerSettings } from '../../schemas/settings/worker.ts';
import { withBuffers } from '../../support/buffers.ts';
import { messageOf } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { type Failure, failedReading, type ParsedPage, type Reading } from './parsed-page.ts';
import type { ParserTask } from './parser-thread.ts';
import { ThreadTurns } from './thread-turns.ts';

const MAX_DEFAULT_THREADS = 8;
/** A page that needs more than its thread's heap becomes a dead letter, and so is not met again on resume. */
const THREAD_HEAP_MB = { least: 256, most: 1024 };

/** Parses pages off the fetch loop's thread. A page that hangs or crashes its thread costs only itself. */
export class ParserPool {
  /** The most that it may come to have. */
  readonly threads: number;
  /** Rejects if a thread cannot even start, which is no page's fault. */
  readonly #ready: Promise<unknown>;
  readonly #jobs: JobBook;
  readonly #turns: ThreadTurns;
  readonly #pool: Piscina<ParserTask, Reading[]>;

  constructor({ jobs, settings, log }: { jobs: JobBook; settings: WorkerSettings; log: Log }) {
    const budget = memoryBudgetOf(settings.control);
    const { threads = Math.min(availableParallelism(), MAX_DEFAULT_THREADS, budget.threads), blockFiles } = settings;
    const heapMb = Math.max(
      THREAD_HEAP_MB.least,
      Math.min(budget.threadHeapBytes / threads / 2 ** 20, THREAD_HEAP_MB.most),
    );
    // Each thread reads them for itself. A bad one is named here, before anything is fetched.
    readBlockFiles(blockFiles, (message) => log.warn(message));
    this.threads = threads;
    this.#jobs = jobs;
    this.#turns = new ThreadTurns(settings.threads ?? 1, threads);
    this.#pool = new Piscina({
      filename: new URL('./parser-entry.cjs', import.meta.url).href,
      minThreads: 1,
      maxThreads: threads,
      idleTimeout: Infinity,
      workerData: { blockFiles },
      recordTiming: false,
      resourceLimits: { maxOldGenerationSizeMb: heapMb },
    });
    this.#ready = this.#pool.run({ pages: [], jobs: [] });
    this.#ready.catch(() => {});
  }

  async parse(pages: Page[]): Promise<ParsedPage[]> {
    await this.#ready;
    if (pages.length === 0) return [];
    const jobs = [...new Set(pages.map(({ link }) => link.job))].map((name) => this.#jobs.get(name));
    const fault = jobs.find((job) => job.fault !== undefined)?.fault;
    // By the defaults, a page would be stored without its job's masks and filters.
    const readings =
      fault === undefined
        ? await this.#turns.during(() => this.#run(pages, jobs))
        : { reason: 'job-settings', detail: fault };
    if (Array.isArray(readings)) return pages.map((page, index) => ({ page, ...(readings[index] as Reading) }));
    const [page, another] = pages;
    if (page && !another) return [{ page, ...failedReading(readings) }];
    // One page at a time, to find which of them is to blame.
    const parsed: ParsedPage[] = [];
    for (const each of pages) parsed.push(...(await this.parse([each])));
    return parsed;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #run(pages: Page[], jobs: Job[]): Promise<Reading[] | Failure> {
    const deadlineMs = Math.max(...jobs.map(({ settings }) => settings.limits.parseTime));
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), deadlineMs);
    try {
      // A view would take the whole of its buffer along, which may be megabytes of other messages.
      const own = pages.map((page) => ({ ...page, body: Buffer.from(new Uint8Array(page.body).buffer) }));
      const task = { pages: own, jobs: jobs.map(({ record }) => JSON.stringify(record)) };
      const readings = await this.#pool.run(task, {
        signal: abort.signal,
        transferList: own.map(({ body }) => body.buffer),
      });
      for (const { draft } of readings) withBuffers(draft);
      return readings;
    } catch (error) {
      return abort.signal.aborted
        ? { reason: 'parse-timeout', detail: `not read within ${deadlineMs / 1000} s` }
        : { reason: 'parser-crash', detail: messageOf(error) };
    } finally {
      clearTimeout(timer);
    }
  }
}
