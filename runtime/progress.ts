import type { Frontier, Totals } from '../backends/frontier.ts';
import type { RecordBus } from '../backends/record-bus.ts';
import { groupOf, readGroup } from '../frontier/queues/queue-kinds.ts';
import { aucOf } from '../frontier/ranking/auc.ts';
import type { Job } from '../jobs/job.ts';
import type { JobTable } from '../jobs/job-table.ts';
import { counters } from '../schemas/counters.ts';
import { topics } from '../schemas/topics.ts';
import type { Edge, Graph } from './graph.ts';

export interface JobProgress {
  job: string;
  /**
   * `limited` has URLs left that its limits keep it from, and `held` has only URLs whose hosts ask for a long wait.
   * `watching` waits to revisit, and `scheduled` for its next run.
   */
  state: 'crawling' | 'watching' | 'scheduled' | 'paused' | 'limited' | 'held' | 'done';
  /** URLs that gave a body. */
  fetched: number;
  /** URLs that became dead letters for want of one. */
  failed: number;
  queued: number;
  retrying: number;
  revisiting: number;
  /** How well predictions made before the outcome told kept pages from the rest. Null until there are both. */
  auc: number | null;
}

export interface Lag extends Edge {
  end: number;
  lag: number;
}

export interface Progress {
  jobs: JobProgress[];
  lags: Lag[];
  /** Records that have ever been on the corpus topic. */
  published: number;
}

const isAmong = (edges: Edge[], { stage, topic }: Edge): boolean =>
  edges.some((edge) => edge.stage === stage && edge.topic === topic);

function heldUrls(job: string, totals: Totals, now: number): number {
  const prefix = counters.held(job, '');
  return Object.entries(totals.counters)
    .filter(([name]) => name.startsWith(prefix) && Number(name.slice(prefix.length)) > now)
    .reduce((sum, [, urls]) => sum + urls, 0);
}

export function progressOf(
  { name, settings, record, tally, pageLimit, countedAs }: Job,
  totals: Totals,
  now = Date.now(),
): JobProgress {
  const counted = (counter: string) => totals.counters[counter] ?? 0;
  const [queued = 0, retrying = 0, articles = 0, sources = 0, seeds = 0] = (
    ['ready', 'retry', 'revisit', 'poll', 'seed'] as const
  ).map((kind) => totals.groups[groupOf(kind, name)]);
  const left = queued + retrying;
  const revisiting = articles + sources;
  const parked = counted(counters.parked(name, settings.maxPagesPerHost ?? 0));
  const held = heldUrls(name, totals, now);
  const isSpent = counted(tally) >= (pageLimit ?? Infinity);
  const owesAnswers = counted(counters.unanswered(name)) > 0 && counted(counters.seeds(name)) > 0;

  function state(): JobProgress['state'] {
    if (record.paused) return 'paused';
    if (isSpent ? left > 0 && owesAnswers : left > parked + held) return 'crawling';
    if (revisiting > 0 && settings.revisit) return 'watching';
    if (seeds > 0 && settings.schedule) return 'scheduled';
    if (held > 0 && left > 0 && !isSpent) return 'held';
    return left > 0 ? 'limited' : 'done';
  }
  return {
    job: name,
    state: state(),
    fetched: counted(counters.fetched(countedAs)),
    failed: counted(counters.failed(countedAs)),
    queued,
    retrying,
    revisiting,
    auc: aucOf(name, totals.counters),
  };
}

export const readLags = (records: RecordBus, edges: Edge[]): Promise<Lag[]> =>
  Promise.all(
    edges.map(async (edge) => {
      const { end, committed } = await records.bus.position(edge.stage, edge.topic);
      return { ...edge, end, lag: Math.max(0, end - committed) };
    }),
  );

/** With `workOnly`, it leaves out the lags that cannot keep a crawl going, and is cheap enough to poll. */
export async function readProgress(
  graph: Graph,
  { records, frontier, jobs }: { records: RecordBus; frontier: Frontier; jobs: JobTable },
  { workOnly = false } = {},
): Promise<Progress> {
  const edges = graph.edges.filter(
    (edge) => !workOnly || isAmong(graph.workEdges, edge) || edge.topic === topics.corpus.name,
  );
  const [totals, lags] = await Promise.all([frontier.totals(), readLags(records, edges)]);
  const counted = [
    ...Object.keys(totals.groups),
    ...Object.keys(totals.counters).filter((name) => /^(fetched|failed)\//.test(name)),
  ];
  const names = new Set([...jobs.names, ...counted.map((name) => readGroup(name).job)]);
  return {
    jobs: [...names]
      .sort()
      .map((name) => jobs.get(name))
      .filter(({ record }) => !record.removed)
      .map((job) => progressOf(job, totals)),
    lags,
    published: lags.find(({ topic }) => topic === topics.corpus.name)?.end ?? 0,
  };
}

export const hasWork = ({ state }: JobProgress): boolean => ['crawling', 'watching', 'scheduled'].includes(state);

/**
 * The end of a crawl: no job has a URL left that it may fetch, and no record waits on `edges`. The parts of one reading
 * come from different instants, and work can slip between them, so two readings in a row must show that and agree.
 * Only the jobs that `waitsFor` names keep the crawl going.
 */
export function isDone(
  edges: Edge[],
  [earlier, later]: [Progress | undefined, Progress],
  waitsFor: (job: string) => boolean = () => true,
): boolean {
  const lagsOf = ({ lags }: Progress) => lags.filter((lag) => isAmong(edges, lag));
  const summary = (progress: Progress) => JSON.stringify([progress.jobs, lagsOf(progress)]);
  if (later.jobs.some((job) => hasWork(job) && waitsFor(job.job))) return false;
  return earlier !== undefined && lagsOf(later).every(({ lag }) => lag === 0) && summary(earlier) === summary(later);
}
