import { withStopTimeout } from '../runtime/stopping.ts';
import type { WorkerOptions } from '../runtime/worker.ts';
import { until } from '../support/wait.ts';
import { graph } from '../topologies/graph.ts';
import { startServedWorker } from './dashboard.ts';
import { publishWorkersJobs } from './job-settings.ts';
import { type Options, withSession } from './session.ts';

export type RunOptions = Options & {
  /** All of them by default. */
  stages?: string[];
  /** Stops the worker cleanly: it finishes what it holds, and hands its partitions over. */
  signal?: AbortSignal;
  network?: WorkerOptions['network'];
};

/** Runs stages as a long-lived worker, until `signal` or the time limit. */
export async function run({ stages = [], signal, network, ...options }: RunOptions): Promise<void> {
  // An unknown name is refused before any back end is opened.
  graph.named(stages);
  return withSession(options, 'worker', async (session) => {
    await publishWorkersJobs(session);
    const worker = await startServedWorker(session, { stages, network, runsFor: '' });
    session.log.info(`Worker ${worker.context.workerId} is running ${worker.stages.join(', ')}`);
    let stopping = false;
    try {
      await Promise.race([
        until(() => stopping || signal?.aborted === true, 250, session.settings.worker.timeLimit),
        worker.failure,
      ]);
    } finally {
      stopping = true;
      // An embedded worker first empties its topics, since no other worker will take up what it leaves.
      const stopped = worker.stop({
        drain: session.backends.embedded,
        cause: signal?.aborted ? 'interrupted' : 'time-limit',
      });
      await withStopTimeout(stopped, signal, session.settings.worker.stopTimeout);
    }
  });
}
