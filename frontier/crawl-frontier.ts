import type { Observable } from 'rxjs';
import { FencedError, type Frontier } from '../backends/frontier.ts';
import { partitionOf } from '../backends/partitioner.ts';
import { memoryBudgetOf } from '../control/budget.ts';
import type { JobBook } from '../jobs/job.ts';
import type { Output } from '../operators/map-batch.ts';
import type { Heartbeat } from '../schemas/records/heartbeat.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Rate } from '../schemas/records/rate.ts';
import type { Verdict } from '../schemas/records/verdict.ts';
import type { WorkerSettings } from '../schemas/settings/worker.ts';
import { domainOf, hostOf } from '../support/hosts.ts';
import type { Log } from '../support/log.ts';
import { Leases } from './leases.ts';
import type { Admission } from './partition.ts';
import { isFirstFetch } from './queues/queue-kinds.ts';
import { dequeue } from './scheduler/dequeue.ts';
import { endRequest } from './scheduler/end-request.ts';
import type { Backlog } from './scheduler/estimate.ts';
import { Host } from './scheduler/host.ts';
import { RenderBacklog } from './scheduler/render-backlog.ts';
import { CANCELLED, type Resource, type ResourceAnswer } from './scheduler/resource.ts';
import { Scheduler, type SchedulerOptions } from './scheduler/scheduler.ts';
import type { Task } from './scheduler/task.ts';
import type { RequestResult, Settlement, TaskResult } from './scheduler/task-result.ts';

/** Results wait in memory until they are published and settled. Past this many, no more tasks are handed out. */
const MAX_UNSETTLED = 4096;

export interface CrawlFrontierOptions extends Pick<SchedulerOptions, 'egress' | 'mayDispatch'> {
  store: Frontier;
  /** How many there are over all workers. */
  partitions: number;
  jobs: JobBook;
  settings: Pick<WorkerSettings, 'concurrency' | 'control' | 'leaseTime'>;
  log: Log;
}

function hostOfTask({ host }: Task): Host {
  if (host instanceof Host) return host;
  throw new Error(`The task for ${host.name} did not come from the frontier`);
}

/**
 * The URLs that this worker is to fetch, and the only way to them. Links go in through `admit`, and tasks come out of
 * `due$` when their hosts' pace allows. Each task comes back to `release` as soon as it has ended, and is
 * settled once its records are published. Its URL stays in the store until then, so a crash loses nothing.
 */
export class CrawlFrontier {
  readonly due$: Observable<Task>;
  readonly #options: CrawlFrontierOptions;
  readonly #scheduler: Scheduler;
  readonly #leases: Leases;
  readonly #renderBacklog: RenderBacklog;
  readonly #unsettled = { results: 0, bytes: 0 };

  constructor(options: CrawlFrontierOptions) {
    const { store, partitions, jobs, settings, egress } = options;
    const budget = memoryBudgetOf(settings.control);
    const hasRoom = () => this.#unsettled.results < MAX_UNSETTLED && this.#unsettled.bytes < budget.unsettledBytes;
    const scheduler = new Scheduler({ settings, egress, mayDispatch: (now) => options.mayDispatch(now) && hasRoom() });
    this.#options = options;
    this.#scheduler = scheduler;
    this.#renderBacklog = new RenderBacklog(budget.unsettledBytes);
    this.due$ = scheduler.due$;
    this.#leases = new Leases(
      {
        frontier: store,
        jobs,
        control: settings.control,
        log: options.log,
        memory: {
          hosts: budget.hosts / partitions,
          entries: budget.queueEntries / partitions,
          idleBytes: budget.idleHostBytes / partitions,
        },
        renderBacklog: this.#renderBacklog,
        needsHosts: () => scheduler.needsHosts,
        wake: (host) => scheduler.wake(host),
        fail: (error) => scheduler.fail(error),
      },
      settings.leaseTime,
    );
  }

  /** Takes these partitions, and hands over any others. */
  assign(partitions: number[]): void {
    this.#leases.assign(partitions);
  }

  /**
   * Queues the links that have not been seen. It never waits on fetching. If the partition has moved
   * to another worker it returns undefined, and the links must be left for that worker to read.
   */
  async admit(links: Link[], number: number): Promise<Admission | undefined> {
    for (let partition = await this.#leases.open(number); partition; partition = await this.#leases.open(number)) {
      try {
        return await partition.admit(links);
      } catch (error) {
        if (!(error instanceof FencedError)) throw error;
        partition.lease.lose();
      }
    }
    return undefined;
  }

  /** Answers the queued seeds that a page limit has overtaken since the last call. */
  async *answerOvertaken(): AsyncGenerator<Output> {
    for (const { seeds, lease } of [...this.#leases.held.values()]) {
      try {
        if (lease.isOpen) yield* seeds.answerOvertaken();
      } catch (error) {
        if (!(error instanceof FencedError)) throw error;
        lease.lose();
      }
    }
  }

  /** Frees the task's connection, and lets its host learn from the answer. Gives the function that settles the task. */
  release(result: TaskResult): () => void {
    const bytes = result.exchange?.bodyBytes ?? 0;
    this.#count(1, bytes);
    if (result.exchange) this.#endRequest(result);
    // It does not hold the whole result, so that the unpacked body can be freed now.
    const { task, settlement } = result;
    return () => this.#settle(task, settlement, bytes);
  }

  /**
   * As `release`, for a page that is yet to be rendered. The function that it gives is called when that is over, with
   * the settlement that stands by then. Till then the page is not counted as unsettled, or enough such pages would
   * stop the very requests that they wait for.
   */
  releaseForRendering(result: RequestResult): (settlement: Settlement) => () => void {
    const { task, exchange } = result;
    const leave = this.#renderBacklog.enter(hostOfTask(task), exchange.bodyBytes);
    this.#endRequest(result);
    return (settlement) => {
      leave();
      // Scripts may have added a link to a licence.
      if (settlement.step === 'dequeue' && settlement.licenses) task.site.wantLicenses(settlement.licenses);
      this.#count(1, exchange.bodyBytes);
      return () => this.#settle(task, settlement, exchange.bodyBytes);
    };
  }

  /**
   * Fetches what a rendered page asks for, under its host's pace and rules. Every worker's pages may want a script from
   * a domain that one of them owns. Each then makes its own requests, at its share of the host's rate.
   */
  getResource(resource: Resource): Promise<ResourceAnswer> {
    const { partitions } = this.#options;
    const { held } = this.#leases;
    const host = hostOf(resource.url);
    const own = held.get(partitionOf(domainOf(host), partitions));
    const partition = own ?? [...held.values()].find(({ lease }) => lease.isOpen);
    if (!partition?.lease.isOpen) return Promise.resolve(CANCELLED);
    return partition.getResource(host, resource, resource.isSameDomain ? 1 : held.size / partitions);
  }

  #endRequest(result: RequestResult): void {
    const { settings, log } = this.#options;
    endRequest(hostOfTask(result.task), result, { scheduler: this.#scheduler, control: settings.control, log });
  }

  /** Takes the task's URL out of its queue, unless it is still under way or another worker has it by now. */
  #settle(task: Task, settlement: Settlement, bytes: number): void {
    const host = hostOfTask(task);
    const stored =
      'queued' in task && settlement.step === 'dequeue' && !host.lease.isLost
        ? dequeue(host, task.queued, settlement, task.kind === 'url' ? task.job : undefined)
        : Promise.resolve();
    host.lease.guard(stored.finally(() => this.#count(-1, bytes)));
    host.lease.taskSettled();
  }

  /** Verdicts teach the ranker which URLs are worth fetching first. */
  learn(verdicts: Verdict[], partition: number): void {
    this.#leases.held.get(partition)?.learn(verdicts, Date.now());
  }

  /** Takes in the rate controller's limits for a host. With none, the host has the starting limits. */
  setRate(host: string, rate: Rate | null): void {
    this.#scheduler.setRate(host, rate);
    for (const { hosts } of this.#leases.held.values()) hosts.get(host)?.wake();
  }

  /** Has every host look at its queues again, as it must when a job's settings change. */
  wakeAll(): void {
    for (const partition of this.#leases.held.values()) partition.wakeAll();
  }

  load(now: number): Pick<Heartbeat, 'partitions' | 'open_requests' | 'active_hosts' | 'ready_hosts'> {
    const { held } = this.#leases;
    return {
      partitions: [...held.keys()],
      open_requests: this.#scheduler.openRequests,
      active_hosts: [...held.values()].reduce((sum, { hosts }) => sum + hosts.size, 0),
      ready_hosts: this.#scheduler.readyHosts(now),
    };
  }

  /** A counter, summed over this worker's partitions. */
  counter(name: string): number {
    return [...this.#leases.held.values()].reduce((sum, { counters }) => sum + (counters[name] ?? 0), 0);
  }

  /** By job, how many URLs wait for their first fetch on each of this worker's hosts. */
  backlogs(): Map<string, Backlog[]> {
    const byJob = new Map<string, Backlog[]>();
    for (const host of [...this.#leases.held.values()].flatMap(({ hosts }) => [...hosts.values()])) {
      const { crawlDelayMs } = host.ceilings();
      const queues = host.queues.filter(({ kind }) => isFirstFetch(kind));
      for (const job of new Set(queues.map((queue) => queue.job))) {
        const urls = queues.reduce((sum, queue) => sum + (queue.job === job ? queue.size : 0), 0);
        const backlog = { host: host.name, urls, crawlDelayMs };
        if (!byJob.get(job)?.push(backlog)) byJob.set(job, [backlog]);
      }
    }
    return byJob;
  }

  /** Ends `due$`, and starts to hand over the partitions. Tasks that are out must still come back. */
  stop(): void {
    this.#scheduler.stop();
    this.#leases.assign([]);
  }

  /** Resolves once every partition is handed over. */
  close(): Promise<void> {
    return this.#leases.close();
  }

  #count(change: 1 | -1, bytes: number): void {
    this.#unsettled.results += change;
    this.#unsettled.bytes += change * bytes;
  }
}
