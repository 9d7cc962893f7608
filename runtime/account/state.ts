import { HEARTBEAT_MS } from '../../schemas/records/heartbeat.ts';
import { counted, formatDuration } from '../../support/format.ts';
import type { JobProgress } from '../progress.ts';
import { describeEnding, type PastRun } from '../runs.ts';
import type { Facts } from './facts.ts';

/** A worker that has missed this many heartbeats is not yet taken for dead, but its figures no longer move. */
const LATE_MS = 3 * HEARTBEAT_MS;
/** A host that failed this lately is still news, even if it has no URL left. */
const RECENT_MS = 5 * 60_000;

export type CrawlState =
  | 'starting'
  | 'crawling'
  /** Nothing is left to fetch, and records still wait for a stage. */
  | 'storing'
  | 'watching'
  | 'scheduled'
  /** A worker runs, and has nothing to do. */
  | 'idle'
  /** Work waits, and the workers are silent or do not run its stage. */
  | 'stalled'
  /** Work waits, and no run has been started for it. */
  | 'stopped'
  /** A back end does not answer. */
  | 'outage'
  | 'empty'
  /** It has ended, and most or all of its URLs failed. */
  | 'failed'
  | NonNullable<PastRun['ending']>;

export interface Standing {
  state: CrawlState;
  level: 'good' | 'idle' | 'trouble';
  /** One line, with no full stop. It may name a crawled host or URL. */
  headline: string;
  /** What to do next, in whole sentences. */
  advice?: string;
}

const say = (state: CrawlState, level: Standing['level'], headline: string, advice?: string): Standing => ({
  state,
  level,
  headline,
  ...(advice && { advice }),
});

export const STARTING = say('starting', 'idle', 'Starting');

export const outageOf = (backEnds: string[]): Standing =>
  say('outage', 'trouble', `No answer from the ${backEnds.join(' or the ')}`, 'Workers wait for it, and lose nothing.');

export const total = ({ jobs }: Facts, pick: (job: JobProgress) => number): number =>
  jobs.reduce((sum, job) => sum + pick(job), 0);

const has = ({ jobs }: Facts, state: JobProgress['state']) => jobs.some((job) => job.state === state);
const hasRecordsWaiting = ({ lags }: Facts) => lags.some(({ lag }) => lag > 0);
const urlsLeft = (facts: Facts) => total(facts, ({ queued, retrying }) => queued + retrying);
const withQueue = (facts: Facts) => (urlsLeft(facts) > 0 ? `, with ${counted(urlsLeft(facts), 'URL')} queued` : '');
const endedAs = (ending: NonNullable<PastRun['ending']>, level: Standing['level'], facts: Facts, advice: string) =>
  say(ending, level, describeEnding({ ending }) + withQueue(facts), advice);
const isNew = (facts: Facts) => total(facts, ({ fetched, failed }) => fetched + failed) === 0 && !facts.whyNothing;

function hostsThat(failing: Facts['failing'], verb: [one: string, several: string]): string {
  const [first, ...others] = failing;
  return first && others.length === 0
    ? `${first.host} ${verb[0]} (${first.cause})`
    : `${failing.length} hosts ${verb[1]}`;
}

function troubleWhileRunning(facts: Facts): Standing | undefined {
  const { now, workers, lags, alerts } = facts;
  const silentMs = now - Math.max(...workers.map(({ sent_at }) => sent_at));
  if (silentMs > LATE_MS)
    return say('stalled', 'trouble', `No word from any worker for ${formatDuration(silentMs / 1000)}`);

  const unserved = lags.find(
    ({ stage, lag }) =>
      (lag > 0 || (stage === 'crawl' && has(facts, 'crawling'))) &&
      !workers.some(({ stages }) => stages.includes(stage)),
  )?.stage;
  if (unserved) {
    const headline = `Work is waiting, and no worker runs the ${unserved} stage`;
    return say('stalled', 'trouble', headline, `Start one with weir run ${unserved}.`);
  }

  const state = has(facts, 'crawling') ? 'crawling' : has(facts, 'watching') ? 'watching' : 'idle';
  const since = Math.min(...workers.map(({ started_at }) => started_at));
  const failing = facts.failing.filter(
    ({ queued, lastAt }) => lastAt >= since && (queued > 0 || now - lastAt < RECENT_MS),
  );
  if (failing.length > 0 && state !== 'idle')
    return say(state, 'trouble', `Trouble: ${hostsThat(failing, ['is failing', 'are failing'])}`);
  if (alerts.length === 0) return undefined;
  return say(
    state,
    'trouble',
    alerts.length === 1 ? 'One thing needs attention' : `${alerts.length} things need attention`,
  );
}

function whileRunning(facts: Facts): Standing {
  const trouble = troubleWhileRunning(facts);
  if (trouble) return trouble;
  if (has(facts, 'crawling')) return isNew(facts) ? STARTING : say('crawling', 'good', 'Healthy: crawling');
  if (has(facts, 'watching')) return say('watching', 'good', 'Healthy: watching for changes');
  // A crawl's first seeds are on their way before any job has a URL.
  const isCrawlCommand = facts.runs.some(({ job, ending }) => job !== '' && ending === null);
  if (isNew(facts) && urlsLeft(facts) === 0 && (isCrawlCommand || hasRecordsWaiting(facts))) return STARTING;
  if (hasRecordsWaiting(facts)) return say('storing', 'good', 'Healthy: reading and storing what was fetched');
  const rest = atRest(facts);
  const isIdle = rest.state === 'finished' || rest.state === 'empty';
  return isIdle && facts.failing.length === 0 ? say('idle', 'good', 'Healthy: nothing is left to fetch') : rest;
}

/** How the last run was cut short, if it was and that still matters. */
function cutShort(facts: Facts): Standing | undefined {
  const unfinished = facts.jobs
    .filter(({ state }) => state === 'crawling' || state === 'watching')
    .map(({ job }) => job);
  const isWorkLeft = unfinished.length > 0 || hasRecordsWaiting(facts);
  const run = facts.runs.find(({ job }) => unfinished.length === 0 || job === '' || unfinished.includes(job));
  // A worker is always ended from outside, so its end is news only if it left work behind.
  if (!isWorkLeft && !run?.job) return undefined;

  const resume = run?.job
    ? 'Run the same command again to resume.'
    : 'Start a worker with weir run, or run weir crawl.';
  switch (run?.ending) {
    case 'interrupted':
    case 'time-limit':
      return endedAs(run.ending, 'idle', facts, resume);
    case 'killed':
      return endedAs('killed', 'trouble', facts, `Nothing is lost. ${resume}`);
    case 'crashed':
      return say(
        'crashed',
        'trouble',
        `${describeEnding(run)}${withQueue(facts)}: ${run.detail.replace(/\.$/, '')}`,
        resume,
      );
  }
  if (!isWorkLeft) return undefined;
  const waiting = unfinished.length > 0 ? 'URLs' : 'records';
  return say('stopped', 'trouble', `Stopped: ${waiting} are waiting, and no worker is running`, resume);
}

function atRest(facts: Facts): Standing {
  const { jobs, failing, whyNothing } = facts;
  const paused = jobs.find(({ state }) => state === 'paused');
  if (paused) return endedAs('paused', 'idle', facts, `weir jobs resume ${paused.job} lets it go on.`);
  if (has(facts, 'held')) return endedAs('held', 'idle', facts, 'Run it again after that.');
  if (has(facts, 'limited')) return endedAs('page-limit', 'idle', facts, 'Raise the limit to go on.');
  if (has(facts, 'scheduled')) return say('scheduled', 'idle', 'Waiting for its next scheduled run');
  if (jobs.length === 0 || isNew(facts)) return say('empty', 'idle', 'Nothing has been crawled yet');

  const [fetched, failed] = [total(facts, (job) => job.fetched), total(facts, (job) => job.failed)];
  const hosts = failing.length > 0 ? hostsThat(failing, ['failed', 'failed']) : undefined;
  const retry = failed > 0 ? 'weir retry queues the failed URLs again.' : undefined;
  if (fetched === 0)
    return say('failed', 'trouble', `Nothing could be fetched: ${hosts ?? whyNothing ?? 'every URL failed'}`, retry);
  if (failed > fetched)
    return say('failed', 'trouble', `Ended, but most URLs failed${hosts ? `: ${hosts}` : ''}`, retry);
  // A host that refused some requests and gave every page in the end has not failed.
  return say('finished', 'idle', hosts && failed > 0 ? `Finished, but ${hosts}` : 'Finished', hosts && retry);
}

/** What state a crawl is in, and if it has ended, why. */
export const standingOf = (facts: Facts): Standing =>
  facts.workers.length > 0 ? whileRunning(facts) : (cutShort(facts) ?? atRest(facts));

export type JobState = JobProgress['state'] | 'starting' | 'storing' | 'stopped';

/** A job's queues alone would call it `crawling` with no worker, and `done` while its seeds or its pages wait. */
export function jobStateOf({ state, fetched, failed }: JobProgress, facts: Facts): JobState {
  const isUnfinished = state === 'done' && hasRecordsWaiting(facts) && facts.jobs.every((job) => job.state === 'done');
  if (state !== 'crawling' && !isUnfinished) return state;
  if (facts.workers.length === 0) return 'stopped';
  return isUnfinished ? (fetched + failed === 0 ? 'starting' : 'storing') : state;
}
