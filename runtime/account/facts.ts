import type { Failure } from '../../monitor/failing-hosts.ts';
import type { Alert } from '../../schemas/records/alert.ts';
import type { Heartbeat } from '../../schemas/records/heartbeat.ts';
import type { JobProgress, Lag } from '../progress.ts';
import type { PastRun } from '../runs.ts';

/** One job's URLs on one host. */
export interface HostQueue {
  host: string;
  /** Those that `maxPagesPerHost` allows. */
  urls: number;
  /** Requests a second: the least of its limits and of what it really gets. */
  rate: number;
  /** No request goes out before this, because of a Retry-After or an open breaker. */
  heldUntil: number;
}

export interface JobFacts extends JobProgress {
  /** How many more pages `maxPages` allows. */
  pagesLeft: number;
  queues: HostQueue[];
}

export interface FailingHost extends Failure {
  queued: number;
  /** The requests a second that it really gets. Undefined if that cannot be told, or if nothing runs. */
  rate?: number;
  /** Set while a Retry-After or an open breaker holds it. */
  heldUntil?: number;
  /** The longest that Weir goes on trying such a host. */
  givesUpAfterMs: number;
}

/** What is read from the back ends, for one job or for all. */
export interface Facts {
  now: number;
  jobs: JobFacts[];
  /** The lags of the stages that can still bring a URL or a document. */
  lags: Lag[];
  /** The live ones. */
  workers: Heartbeat[];
  /** Newest first. */
  runs: PastRun[];
  /** Those that are firing. */
  alerts: Alert[];
  failing: FailingHost[];
  /** Requests a second of late, to all hosts together. */
  rate?: number;
  /** What became of one URL, if none has been fetched. */
  whyNothing?: string;
}
