import type { HostPace, StartPacing } from '../../control/host-pace.ts';
import type { Outcome } from '../../control/outcome.ts';
import type { Exit } from '../../egress/egress.ts';
import type { Job } from '../../jobs/job.ts';
import type { ForgetEntry } from '../../schemas/records/steering.ts';
import type { CookieJar } from '../../web/http/cookies.ts';
import type { UrlInQueue } from '../queues/url-queue.ts';
import type { Resource, ResourceAnswer } from './resource.ts';
import type { Site, SiteFile } from './site.ts';

/** What may be read of a host outside the frontier. */
export interface HostView {
  readonly name: string;
  readonly domain: string;
  readonly pace: Readonly<Pick<HostPace, 'streak' | 'breaker' | 'heldUntil'>>;
  /** Aborts a request when this worker may no longer fetch from the host. */
  readonly signal: AbortSignal;
  /** Empty until the host has answered a request for a page. */
  readonly pages: { readonly isEmpty: boolean };
  /** Whether the job's credentials may go to one of the host's origins. It never rejects. */
  isSeedOrigin(job: Job, origin: string): Promise<boolean>;
}

interface BaseRequest {
  host: HostView;
  site: Site;
  job: Job;
  url: string;
  /** What to ask for in place of `url`. A site may insist on the session id that normalising would drop. */
  sendAs?: string;
  /** The redirects that led to `url`. */
  hops: number;
  cookies?: CookieJar;
}

export interface UrlRequest extends BaseRequest {
  kind: 'url';
  queued: UrlInQueue;
}

export interface SiteFileRequest extends BaseRequest {
  kind: SiteFile;
  /** Made for a seed that came with no scheme, so that https is only a guess. */
  guessed: boolean;
}

export interface ResourceRequest extends BaseRequest {
  kind: 'resource';
  resource: Resource;
  /** Gives the result to the page that waits for it. */
  answer(answer: ResourceAnswer): void;
}

/** One request. A redirect gives a further request, which waits its turn like any other. */
export type Request = UrlRequest | SiteFileRequest | ResourceRequest;

/** A request whose time has come. It holds a connection of its host's, and an address to go out from. */
export type DueRequest = Request & { exit: Exit; startedAt: number; pacing: StartPacing };

export type SkipCause =
  | { reason: 'forgotten'; by: ForgetEntry }
  | { reason: 'trap'; detail: string }
  | { reason: 'round-over' }
  /** The job's scope or depth has been narrowed since the URL was queued. */
  | { reason: 'out-of-reach' }
  /** The URL is a scheduled job's seed, and the job's next round has begun. */
  | { reason: 'new-round'; round: string }
  | { reason: 'host-down'; since: number }
  | { reason: 'robots-disallowed'; rule: string }
  | { reason: 'robots-unreachable'; outcome: Outcome };

/** A URL that leaves its queue with no request. */
export interface Skip {
  kind: 'skip';
  host: HostView;
  queued: UrlInQueue;
  cause: SkipCause;
}

/** What the frontier hands out. */
export type Task = DueRequest | Skip;
