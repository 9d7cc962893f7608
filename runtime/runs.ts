import type { RecordBus } from '../backends/record-bus.ts';
import type { Heartbeat } from '../schemas/records/heartbeat.ts';
import type { Run, RunEnding } from '../schemas/records/run.ts';
import { tombstone, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { messageOf } from '../support/errors.ts';
import type { StageContext } from './context.ts';
import { type JobProgress, progressOf } from './progress.ts';

const REMEMBERED_RUNS = 100;

/** A run as others see it. It has no `ending` while it goes on. */
export type PastRun = Omit<Run, 'ending'> & { ending: RunEnding | 'killed' | null };

const newestFirst = (a: Run, b: Run) => b.started_at - a.started_at;

/** Newest first. A run with no end and no live worker was killed, at about the time of its last heartbeat. */
export function historyOf(runs: Run[], heartbeats: Heartbeat[], living: Heartbeat[]): PastRun[] {
  return [...runs].sort(newestFirst).map((run) => {
    const isOwn = ({ worker }: Heartbeat) => worker === run.worker;
    if (run.ending || living.some(isOwn)) return run;
    return { ...run, ending: 'killed', ended_at: heartbeats.find(isOwn)?.sent_at ?? null };
  });
}

const ENDINGS: Record<NonNullable<PastRun['ending']>, string> = {
  finished: 'Finished',
  'page-limit': 'Stopped at its page limit',
  'time-limit': 'Stopped at its time limit',
  paused: 'Paused',
  held: 'Waiting for hosts that ask for a long delay',
  interrupted: 'Interrupted',
  crashed: 'Ended by an error',
  killed: 'Killed, or cut off without a word',
};

export const describeEnding = ({ ending }: Pick<PastRun, 'ending'>): string =>
  ending === null ? 'Running' : (ENDINGS[ending] ?? ending);

export interface RunEnd {
  /** `done` is a crawl that ended by itself. */
  cause?: 'done' | 'time-limit' | 'interrupted';
  /** The error that ended it. */
  fault?: unknown;
}

type RunContext = Pick<StageContext, 'workerId' | 'frontier' | 'jobs' | 'log'> & { records: RecordBus };

const ENDING_BY_STATE: Partial<Record<JobProgress['state'], RunEnding>> = {
  limited: 'page-limit',
  paused: 'paused',
  held: 'held',
};

export const endedByItself = ({ ending }: PastRun): boolean =>
  ending === 'finished' || Object.values(ENDING_BY_STATE).some((each) => each === ending);

/** Writes a run's start on the `runs` table, and gives the function that writes its end. Neither can fail the run. */
export function recordRun(context: RunContext, job: string): (end: RunEnd) => Promise<void> {
  const { records, workerId, frontier, jobs, log } = context;
  const run: Run = { worker: workerId, job, started_at: Date.now(), ended_at: null, ending: null, detail: '' };
  const cannotRecord = (error: unknown) => log.debug(`Cannot record the run: ${messageOf(error)}`);

  async function writeStart(): Promise<void> {
    const old = (await records.readTable(topics.runs)).sort(newestFirst).slice(REMEMBERED_RUNS - 1);
    await records.publish([write(topics.runs, run), ...old.map(({ worker }) => tombstone(topics.runs, worker))]);
  }

  async function endingOf({ cause = 'interrupted', fault }: RunEnd): Promise<RunEnding> {
    if (fault !== undefined) return 'crashed';
    if (cause !== 'done') return cause;
    return ENDING_BY_STATE[progressOf(jobs.get(job), await frontier.totals()).state] ?? 'finished';
  }

  async function writeEnd(end: RunEnd): Promise<void> {
    const detail = end.fault === undefined ? '' : messageOf(end.fault);
    await records.publish([write(topics.runs, { ...run, ended_at: Date.now(), ending: await endingOf(end), detail })]);
  }

  const started = writeStart().catch(cannotRecord);
  return (end) => started.then(() => writeEnd(end)).catch(cannotRecord);
}
