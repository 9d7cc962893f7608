/** The one account of a crawl that the terminal, `weir status` and the dashboard give. It is pure. */
import { counted, formatDuration } from '../support/format.ts';
import type { Facts, FailingHost } from './account/facts.ts';
import { type JobState, jobStateOf, type Standing, standingOf, total } from './account/state.ts';
import { type TimeLeft, timeLeftOf, urlsToFetch } from './account/time-left.ts';

export interface Account extends Standing {
  /** When the facts were read. */
  at: number;
  /** URLs that gave a body, and those that failed for good. */
  fetched: number;
  failed: number;
  /** The known URLs that wait, and how many of them the page limits allow. */
  queued: number;
  toFetch: number;
  /** Each job's state, by its name. */
  jobStates: Record<string, JobState>;
  /** Set while it crawls. */
  timeLeft?: TimeLeft;
  /** The worst first. */
  failing: FailingHost[];
}

export function accountOf(facts: Facts): Account {
  const { now, jobs, workers, rate } = facts;
  const standing = standingOf(facts);
  const failed = total(facts, (job) => job.failed);
  return {
    ...standing,
    at: now,
    fetched: total(facts, (job) => job.fetched),
    failed,
    queued: total(facts, (job) => job.queued + job.retrying),
    toFetch: jobs.reduce((sum, job) => sum + (job.state === 'limited' ? 0 : urlsToFetch(job)), 0),
    jobStates: Object.fromEntries(jobs.map((job) => [job.job, jobStateOf(job, facts)])),
    timeLeft: workers.length > 0 && standing.state === 'crawling' ? timeLeftOf(jobs, rate, now) : undefined,
    failing: facts.failing.filter(({ queued }) => queued > 0 || failed > 0),
  };
}

export const describeRate = (rate: number): string =>
  rate >= 0.1 ? `${Number(rate.toPrecision(2))} a second` : `one every ${formatDuration(1 / rate)}`;

/** What is wrong with a host and what Weir does about it, in whole sentences. */
export function describeFailing(failing: FailingHost, now: number): string {
  const { host, cause, requests, failures, isRobots, queued, rate, heldUntil, givesUpAfterMs } = failing;
  const share = `${Math.round((100 * failures) / requests)}% of its last ${counted(requests, 'request')} failed`;
  const sentences = [`${host}: ${cause}${isRobots ? ' on robots.txt' : ''}, and ${share}.`];
  if (queued === 0) return `${sentences[0]} It has no URL left.`;
  sentences.push(`It has ${counted(queued, 'URL')} queued${rate ? `, and gets ${describeRate(rate)}` : ''}.`);
  if (heldUntil) sentences.push(`The next try is in ${formatDuration((heldUntil - now) / 1000)}.`);
  if (failures === requests) sentences.push(`Weir tries for ${formatDuration(givesUpAfterMs / 1000)} at most.`);
  return sentences.join(' ');
}

/** What decides the time left. */
export const describeLimit = ({ setBy, host }: TimeLeft): string =>
  ({ 'page-limit': 'until the page limit', host: `set by ${host}`, speed: 'for the URLs known now' })[setBy];

export const describeTimeLeft = (timeLeft: TimeLeft): string =>
  `about ${formatDuration(timeLeft.seconds)} left, ${describeLimit(timeLeft)}`;
