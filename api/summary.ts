import type { Warehouse } from '../backends/warehouse.ts';
import type { Linked } from '../frontier/reach/plan.ts';
import type { JobProgress } from '../runtime/progress.ts';

export type Ending = 'done' | 'time-limit' | 'interrupted';

/** The counts are the job's, over all its runs, but for `thisRun`. */
export interface Summary extends JobProgress {
  ending: Ending;
  /** How long this run took. */
  seconds: number;
  /** The size of the job's corpus. */
  documents: number;
  /** URLs by what became of them: `kept`, or the rule that kept them out. */
  verdicts: Record<string, number>;
  /** Set when no URL could be fetched, to say what became of one of them. */
  whyNothing?: string;
  /** The file that this run wrote. */
  out?: string;
  /** Whether the job was there before this run. */
  resumed: boolean;
  /** `kept` counts the documents that it fetched. The last three count the stored ones that changed settings bore on. */
  thisRun: Record<'fetched' | 'kept' | 'withdrawn' | 'restored' | 'changed', number>;
  /** The URLs that the job's pages link to and its scope rules out. Above some thousands, the count is an estimate. */
  outOfScope: Linked;
  /** Where the result is not what the call asked for, each with the command that gets it. */
  warnings: string[];
  /** Commands that a person may want next. */
  next: { purpose: string; command: string }[];
}

export async function countFetchedSince(warehouse: Warehouse, job: string, since: number): Promise<number> {
  const [row] = await warehouse.select<{ documents: number }>(
    'SELECT count() AS documents FROM corpus WHERE job = {job:String} AND toUnixTimestamp64Milli(fetched_at) >= {since:Int64}',
    { job, since },
  );
  return row?.documents ?? 0;
}

export async function countOutOfScope(warehouse: Warehouse, job: string): Promise<Linked> {
  const [row] = await warehouse.select<Required<Linked>>(
    `SELECT uniq(link) AS urls, topK(1)(link)[1] AS example FROM page_links
     ARRAY JOIN splitByChar('\\n', out_of_scope) AS link WHERE job = {job:String} AND out_of_scope != ''`,
    { job },
  );
  return row?.urls ? row : { urls: 0 };
}

export async function countCorpus(warehouse: Warehouse, job: string): Promise<Pick<Summary, 'documents' | 'verdicts'>> {
  const [[corpus], verdicts] = await Promise.all([
    warehouse.select<{ documents: number }>('SELECT count() AS documents FROM corpus WHERE job = {job:String}', {
      job,
    }),
    warehouse.select<{ verdict: string; urls: number }>(
      'SELECT verdict, count() AS urls FROM verdicts WHERE job = {job:String} GROUP BY verdict ORDER BY urls DESC, verdict',
      { job },
    ),
  ]);
  return {
    documents: corpus?.documents ?? 0,
    verdicts: Object.fromEntries(verdicts.map(({ verdict, urls }) => [verdict, urls])),
  };
}

export async function summarize(
  warehouse: Warehouse,
  progress: JobProgress,
  ending: Ending,
): Promise<JobProgress & Pick<Summary, 'ending' | 'documents' | 'verdicts' | 'whyNothing'>> {
  const { job } = progress;
  const summary = {
    ...progress,
    ending,
    ...(await countCorpus(warehouse, job)),
  };
  if (progress.fetched > 0) return summary;

  const [example] = await warehouse.select<{ url: string; verdict: string; detail: string }>(
    "SELECT url, verdict, detail FROM verdicts WHERE job = {job:String} ORDER BY verdict = 'redirect', decided_at LIMIT 1",
    { job },
  );
  return example ? { ...summary, whyNothing: `${example.url}: ${example.verdict}: ${example.detail}` } : summary;
}
