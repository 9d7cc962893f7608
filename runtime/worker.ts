import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import type { Backends } from '../backends/open.ts';
import type { RecordBus } from '../backends/record-bus.ts';
import { fileBudget, memoryBudgetOf, memoryLimitOf } from '../control/budget.ts';
import { keepTrimming } from '../control/native-memory.ts';
import { JobTable } from '../jobs/job-table.ts';
import type { Settings } from '../schemas/settings/settings.ts';
import type { Log } from '../support/log.ts';
import { createHttp, type HttpOptions } from '../web/http/http-client.ts';
import { startAlerts } from './alerts.ts';
import { Balance } from './balance.ts';
import { busReader } from './bus-reader.ts';
import { catchUp } from './catch-up.ts';
import type { StageContext } from './context.ts';
import type { Graph } from './graph.ts';
import { startHeartbeat } from './heartbeat.ts';
import { type RunningStage, runStage } from './runner/stage-runner.ts';
import { type RunEnd, recordRun } from './runs.ts';
import { Tables } from './tables.ts';

const DRAIN_POLL_MS = 25;

export interface WorkerOptions {
  graph: Graph;
  backends: Backends;
  records: RecordBus;
  settings: Settings;
  /** All of them if empty. */
  stages: string[];
  network?: Pick<HttpOptions, 'resolve' | 'ca'>;
  /** While this is false, the crawl stage starts no request. */
  mayFetch?(): boolean;
  /** Puts the run in the history, as one for this job or, if it is empty, for all. */
  runsFor?: string;
  log: Log;
}

export interface Worker {
  context: StageContext;
  /** The names of the stages that it runs. */
  stages: string[];
  /** Rejects when a stage fails. It never resolves. */
  failure: Promise<never>;
  /** Stops fetching, and with `drain` sees all that was fetched into the warehouse before the other stages stop. */
  stop(options: { drain: boolean } & RunEnd): Promise<void>;
}

/** Runs stages in this process. */
export async function startWorker(options: WorkerOptions): Promise<Worker> {
  const { graph, backends, records, settings, network, mayFetch = () => true, log } = options;
  const chosen = graph.toRun(options.stages, settings.worker);
  const names = chosen.map(({ name }) => name);
  const tables = new Tables(records, log);
  const jobs = new JobTable(records, { givenByJob: settings.givenByJob, fetches: names.includes('crawl'), log });
  const memory = memoryBudgetOf(settings.worker.control);
  const context: StageContext = Object.freeze({
    workerId: `${hostname()}-${randomBytes(3).toString('hex')}`,
    settings: settings.worker,
    frontier: backends.frontier,
    claims: backends.claims,
    warehouse: backends.warehouse,
    bus: busReader(records, tables, graph),
    jobs,
    log,
    mayFetch,
    createHttp: (more) =>
      createHttp({
        allowNet: settings.worker.allowNet,
        memory,
        maxIdleConnections: fileBudget().idleConnections,
        ...network,
        ...more,
      }),
  } satisfies StageContext);

  jobs.steering.steer(settings.worker);
  await jobs.follow(tables);
  const balance = new Balance(settings.worker, log);
  const starts = await Promise.allSettled(
    chosen.map((stage) =>
      runStage(stage, context, { records, tables, weight$: balance.weight$, inputBytes: memory.inputBytes }),
    ),
  );
  const running = starts.flatMap((start) => (start.status === 'fulfilled' ? [start.value] : []));
  const stopAll = () => Promise.allSettled([...running.map((each) => each.stop()), tables.close()]);
  const refused = starts.find((start) => start.status === 'rejected');
  if (refused) {
    await stopAll();
    throw refused.reason;
  }
  const stopHeartbeat = await startHeartbeat(context.workerId, running, { records, tables, balance });
  const stopTrimming = keepTrimming(memoryLimitOf(settings.worker.control));
  const stopAlerts = startAlerts({ ...context, records, graph }, running);

  let fault: unknown;
  const failure = new Promise<never>((_, reject) => {
    for (const { done } of running) done.catch(reject);
  });
  failure.catch((error) => {
    fault = error;
  });

  const endRun = options.runsFor === undefined ? undefined : recordRun({ ...context, records }, options.runsFor);

  async function drain({ stage, drain }: RunningStage): Promise<void> {
    const drainUnlessFailed = () => {
      drain();
      return fault !== undefined;
    };
    await Promise.all(
      stage.reads.map(({ name }) =>
        catchUp(records.bus, { stage: stage.name, topic: name }, DRAIN_POLL_MS, drainUnlessFailed),
      ),
    );
  }

  async function stopInOrder(): Promise<void> {
    const sources = running.filter(({ stage }) => stage.takesNewWork);
    const others = running.filter(({ stage }) => !stage.takesNewWork);
    const stopped: Promise<void>[] = [];
    async function stop(each: RunningStage): Promise<void> {
      stopped.push(each.stop());
      // Leaving a group can take a while, so the next stage waits only for this one's output.
      await each.flushed;
    }
    for (const each of sources) await stop(each);
    // Twice round, since a stage may write to one that comes before it.
    for (const each of others) await drain(each);
    for (const each of others) await drain(each).then(() => stop(each));
    await Promise.all(stopped);
  }

  return {
    context,
    stages: names,
    failure,
    async stop({ drain, ...end }) {
      try {
        await (drain ? stopInOrder() : Promise.all(running.map((each) => each.stop())));
      } finally {
        // The run ends before its heartbeat does, or it would look killed in between.
        const leave = async () => {
          await endRun?.({ ...end, fault: end.fault ?? fault });
          await stopHeartbeat().catch(() => {});
        };
        stopTrimming();
        await Promise.all([stopAll(), stopAlerts(), leave()]);
      }
    },
  };
}
