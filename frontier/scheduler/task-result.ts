import type { Outcome } from '../../control/outcome.ts';
import type { QueuedUrl } from '../../schemas/records/queued-url.ts';
import type { CookieJar } from '../../web/http/cookies.ts';
import type { QueueKind } from '../queues/queue-kinds.ts';
import type { ResourceAnswer } from './resource.ts';
import type { DueRequest, Request, Skip } from './task.ts';

/** The URL leaves its queue. */
export interface Dequeue {
  step: 'dequeue';
  /** `answered` is a final answer with no body, such as 404. `passed` leaves the outcome to a later attempt or link. */
  end: 'fetched' | 'answered' | 'failed' | 'passed';
  /** Puts the URL back in the same write, to be taken at a set time. */
  requeue?: { kind: QueueKind; dueAt: number; queued: QueuedUrl };
  /** Where its redirects ended, which then needs no fetch of its own. */
  finalUrl?: string;
  /** The licence files that the site is to fetch before the URL is taken again. */
  licenses?: string[];
  /** Set if it was redirected to another origin, to the cookies that its redirects have set. */
  leftWith?: CookieJar;
}

/** What the frontier is to do about a task that has ended. */
export type Settlement =
  | Dequeue
  | { step: 'follow'; request: Request }
  /** An empty body stands for a file that the site does not have. */
  | { step: 'read-site-file'; body: Buffer }
  | { step: 'site-file-failed' }
  | { step: 'answer-page'; answer: ResourceAnswer };

export interface RequestResult {
  task: DueRequest;
  settlement: Settlement;
  exchange: { outcome: Outcome; endedAt: number; latencyMs: number; bodyBytes: number };
  /** The site's sitemaps went to the job along with this result. */
  sentSitemaps: boolean;
}

export interface SkipResult {
  task: Skip;
  settlement: Dequeue;
  exchange?: undefined;
}

export type TaskResult = RequestResult | SkipResult;
