/**
 * Hosts are fetched side by side, each at its own rate until its queue is empty. A job ends when the pages that they
 * have given together reach what it still wants, and that moment is found by bisection. So a slow host decides the end
 * only if the page limit does not come first.
 */
import type { HostQueue, JobFacts } from './facts.ts';

const BISECTIONS = 40;
/** Two measures of one rate can differ by this factor and mean the same. */
const NOISE = 1.25;

export interface TimeLeft {
  /** For the URLs that are known now. */
  seconds: number;
  /** What decides it: the page limit, one host's rate, or the speed of the whole crawl. */
  setBy: 'page-limit' | 'host' | 'speed';
  /** The host that ends last. */
  host: string;
}

const urlsIn = (queues: HostQueue[]): number => queues.reduce((sum, { urls }) => sum + urls, 0);

/** How many of a job's known URLs its limits let it fetch. */
export const urlsToFetch = ({ queues, pagesLeft }: JobFacts): number => Math.min(urlsIn(queues), pagesLeft);

function timeLeftOfJob(job: JobFacts, now: number): TimeLeft | undefined {
  const queues = job.queues.filter(({ urls, rate }) => urls > 0 && rate > 0);
  if (queues.length === 0) return undefined;
  const waitOf = ({ heldUntil }: HostQueue) => Math.max(0, heldUntil - now) / 1000;
  const endOf = (queue: HostQueue) => waitOf(queue) + queue.urls / queue.rate;
  const slowest = queues.reduce((a, b) => (endOf(b) > endOf(a) ? b : a));
  if (urlsIn(queues) <= job.pagesLeft) return { seconds: endOf(slowest), setBy: 'host', host: slowest.host };

  const fetchedAfter = (seconds: number) =>
    queues.reduce((sum, queue) => sum + Math.min(queue.urls, Math.max(0, seconds - waitOf(queue)) * queue.rate), 0);
  let [early, late] = [0, endOf(slowest)];
  for (let step = 0; step < BISECTIONS; step++) {
    const middle = (early + late) / 2;
    if (fetchedAfter(middle) < job.pagesLeft) early = middle;
    else late = middle;
  }
  return { seconds: late, setBy: 'page-limit', host: slowest.host };
}

/** `rate` is the whole crawl's, in requests a second. Undefined if no job is fetching. */
export function timeLeftOf(jobs: JobFacts[], rate: number | undefined, now: number): TimeLeft | undefined {
  const crawling = jobs.filter(({ state }) => state === 'crawling');
  const [longest] = crawling.flatMap((job) => timeLeftOfJob(job, now) ?? []).sort((a, b) => b.seconds - a.seconds);
  if (!longest || !rate) return longest;
  // With more hosts than the workers can serve at once, no host's own rate is what holds the crawl back.
  const seconds = crawling.reduce((sum, job) => sum + urlsToFetch(job), 0) / rate;
  if (seconds <= longest.seconds * NOISE) return longest;
  return { ...longest, seconds, setBy: longest.setBy === 'host' ? 'speed' : longest.setBy };
}
