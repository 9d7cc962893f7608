import type { Outcome } from '../../control/outcome.ts';
import type { Job } from '../../jobs/job.ts';
import type { HttpRequest, HttpResponse } from '../../web/http/exchange.ts';

/** A script, or data, that a page asks for while it is rendered. It is never queued in the store. */
export interface Resource extends Pick<HttpRequest, 'url' | 'headers' | 'method' | 'body'> {
  job: Job;
  /** It lies on the origin of the page that asks for it. Only then may the job's credentials go with it. */
  isSameOrigin: boolean;
  /** It lies in the page's registrable domain, and so has the page's owner. */
  isSameDomain: boolean;
  /** Aborts when the page no longer waits for it. */
  signal: AbortSignal;
}

/** `mayPass` is set if asking again later could help. */
export type ResourceAnswer = { response: HttpResponse; mayPass: boolean } | { refusal: string; mayPass: boolean };

export const CANCELLED: ResourceAnswer = { refusal: 'the request was cancelled', mayPass: true };

/** Never rejects. */
export type GetResource = (resource: Resource) => Promise<ResourceAnswer>;

export function answerOf({ retry, detail }: Outcome, response?: HttpResponse): ResourceAnswer {
  const mayPass = retry === 'soon';
  return response ? { response, mayPass } : { refusal: detail, mayPass };
}
