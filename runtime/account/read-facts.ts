import type { Warehouse } from '../../backends/warehouse.ts';
import type { JobTable } from '../../jobs/job-table.ts';
import type { Sources } from '../../monitor/sources.ts';
import { isLive } from '../../schemas/records/heartbeat.ts';
import { topics } from '../../schemas/topics.ts';
import type { Edge, Graph } from '../graph.ts';
import { readProgress } from '../progress.ts';
import { endedByItself, historyOf } from '../runs.ts';
import type { Facts } from './facts.ts';
import { readHostFacts } from './read-hosts.ts';

/** The live workers, and the runs of now and earlier. */
export async function readRuns(
  { records, mayHaveWorker }: Sources,
  now: number,
): Promise<Pick<Facts, 'workers' | 'runs'>> {
  // A run is written after its first heartbeat and ended before its last, so in this order none looks killed by mistake.
  const before = await records.readTable(topics.workers);
  const runs = await records.readTable(topics.runs);
  const after = await records.readTable(topics.workers);
  const heartbeats = [...new Map([...before, ...after].map((each) => [each.worker, each])).values()];
  const workers = (await mayHaveWorker?.()) === false ? [] : heartbeats.filter((each) => isLive(each, now));
  const history = historyOf(runs, heartbeats, workers);
  const hasEnded = (worker: string) => history.some((run) => run.worker === worker && run.ending);
  return { workers: workers.filter(({ worker }) => !hasEnded(worker)), runs: history };
}

async function readWhyNothing(warehouse: Warehouse, job: string): Promise<string | undefined> {
  const [example] = await warehouse.select<{ url: string; verdict: string; detail: string }>(
    `SELECT url, verdict, detail FROM verdicts WHERE {job:String} = '' OR job = {job:String}
     ORDER BY verdict != 'kept', verdict = 'redirect', decided_at LIMIT 1`,
    { job },
  );
  // A document with no fetch came from an archive, and nothing has gone wrong.
  if (!example || example.verdict === 'kept') return undefined;
  return [example.url, example.verdict, example.detail].filter(Boolean).join(': ');
}

/**
 * The edges on which a record means that work is left. A run that ends by itself leaves none behind. Results that come
 * after it are from commands such as `weir review` and `weir forget`, which have stored them already.
 */
function edgesWithWork(graph: Graph, { workers, runs: [last] }: Pick<Facts, 'workers' | 'runs'>): Edge[] {
  if (workers.length > 0 || (last && !endedByItself(last))) return [...graph.workEdges, ...graph.resultEdges];
  return graph.workEdges.filter(({ topic }) => topic !== topics.verdicts.name);
}

/** Reads what `accountOf` needs, for one job or, if `job` is empty, for all. */
export async function readFacts(
  graph: Graph,
  sources: Sources & { jobs: JobTable },
  job: string,
  now: number,
): Promise<Facts> {
  const { records, frontier, warehouse, jobs } = sources;
  await jobs.refresh();
  const { workers, runs } = await readRuns(sources, now);
  const [progress, { counters }, alerts, { queuesOf, ...hosts }] = await Promise.all([
    readProgress(graph, sources),
    frontier.totals(),
    records.readTable(topics.alerts),
    readHostFacts(sources, job, workers, now),
  ]);
  const own = progress.jobs.filter((each) => !job || each.job === job);
  // Records do not say whose they are. While another job has work, they are taken for that one's.
  const isOthersWork = progress.jobs.some((each) => !own.includes(each) && each.state === 'crawling');
  const edges = isOthersWork ? [] : edgesWithWork(graph, { workers, runs });
  return {
    now,
    workers,
    runs: runs.filter((run) => !job || !run.job || run.job === job),
    lags: progress.lags.filter(({ stage, topic }) =>
      edges.some((edge) => edge.stage === stage && edge.topic === topic),
    ),
    alerts: alerts.filter((alert) => alert.ended_at === null && workers.some(({ worker }) => worker === alert.worker)),
    jobs: own.map((each) => {
      const owner = jobs.get(each.job);
      const pagesLeft = Math.max(0, (owner.settings.maxPages ?? Infinity) - (counters[owner.tally] ?? 0));
      return { ...each, pagesLeft, queues: queuesOf(owner) };
    }),
    ...hosts,
    whyNothing: own.some(({ fetched }) => fetched > 0) ? undefined : await readWhyNothing(warehouse, job),
  };
}
