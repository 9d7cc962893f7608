import type { ResourceAnswer } from '../frontier/scheduler/resource.ts';
import type { Request } from '../frontier/scheduler/task.ts';
import type { Dequeue } from '../frontier/scheduler/task-result.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Attempt } from '../schemas/records/queued-url.ts';
import type { Ruling } from '../urls/reports.ts';
import type { HttpResponse } from '../web/http/exchange.ts';

/** What becomes of a URL. */
export type UrlDecision = (
  | { action: 'parse'; response: HttpResponse; packedBody: Buffer; url: string; optOut: SiteOptOut }
  /** A redirect within the origin, or another turn after one that went on signing in. The URL stays under way. */
  | { action: 'follow'; request: Request }
  /** Another link takes its place: a redirect's target, an http fallback, or a seed in its new round. */
  | { action: 'replace'; link: Link; ruling?: Ruling; leftWith?: Dequeue['leftWith'] }
  /** With `licenses`, the page came, but links to licence files that must be read before it can be kept. */
  | { action: 'retry'; licenses?: string[] }
  /** The site's final answer gives no page. A repeat visit that leaves the earlier one standing has no verdict. */
  | { action: 'answered'; ruling?: Ruling; finalUrl?: string }
  /** Weir does not fetch it, or its redirect's target. */
  | { action: 'drop'; ruling?: Ruling }
  | { action: 'fail'; reason: string; detail: string; history: Attempt[] }
) & {
  /** When the URL is taken up again: for a retry, a repeat visit or the next round. */
  requeue?: Dequeue['requeue'];
  /** The URL is gone, has moved or is disallowed, so a document that it gave earlier must not stay. */
  withdraws?: boolean;
};

/** What the site's own files say about using a page. */
export interface SiteOptOut {
  /** The verdict that robots.txt or a licence file calls for. */
  rule: string | null;
  tdmReserved: boolean;
}

/** What becomes of a request for a site file, such as robots.txt. */
export type SiteFileDecision =
  { action: 'follow'; request: Request } | { action: 'read-site-file'; body: Buffer } | { action: 'site-file-failed' };

/** Whatever came of a resource goes to the page that asked for it. The browser follows a redirect with a new request. */
export type ResourceDecision = { action: 'answer-page'; answer: ResourceAnswer };

export type Decision = UrlDecision | SiteFileDecision | ResourceDecision;
