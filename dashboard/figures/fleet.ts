import { readRuns } from '../../runtime/account/read-facts.ts';
import { readProgress } from '../../runtime/progress.ts';
import { describeEnding } from '../../runtime/runs.ts';
import { topics } from '../../schemas/topics.ts';
import { graph } from '../../topologies/graph.ts';
import type { Fleet } from '../page/wire.ts';
import type { Crawl } from './crawl.ts';

export async function readFleet(crawl: Crawl, now: number): Promise<Fleet> {
  const { records, jobs } = crawl;
  await jobs.refresh();
  const [progress, { workers, runs }, alerts] = await Promise.all([
    readProgress(graph, crawl),
    readRuns(crawl, now),
    records.readTable(topics.alerts),
  ]);
  const living = new Set(workers.map(({ worker }) => worker));
  return {
    jobs: progress.jobs,
    lags: progress.lags,
    workers: workers.sort((a, b) => a.worker.localeCompare(b.worker)),
    runs: runs.map((run) => ({ ...run, outcome: describeEnding(run) })),
    // A worker that was killed could not close its alerts.
    alerts: alerts
      .map((alert) => (living.has(alert.worker) ? alert : { ...alert, ended_at: alert.ended_at ?? alert.started_at }))
      .sort((a, b) => b.started_at - a.started_at),
    live: jobs.steering.settings,
  };
}
