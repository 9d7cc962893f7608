import { spendsAttempt } from '../control/outcome.ts';
import { mayRetry, retriesAfter, retryDelayMs } from '../control/retry.ts';
import type { UrlRequest } from '../frontier/scheduler/task.ts';
import type { ControlSettings } from '../schemas/settings/control.ts';
import { urlIdentity } from '../urls/url.ts';
import type { HttpResponse } from '../web/http/exchange.ts';
import { sniffListing } from '../web/listings/sitemaps.ts';
import { packWithinLimit } from './body-limits.ts';
import type { Exchange } from './classify.ts';
import { siteTermsOf } from './decide-opt-out.ts';
import { decideRedirect } from './decide-redirect.ts';
import { decideRevisit, isGone } from './decide-revisit.ts';
import type { UrlDecision } from './decision.ts';

const MAX_HISTORY = 20;
/** A page may link to another licence each time that it is fetched, and would then wait for ever. */
const MAX_LICENSE_WAITS = 2;

/** A repeat visit stays among its own kind, where page limits do not apply. */
const retryKindOf = ({ link, queue }: UrlRequest['queued']) => (link.visit ? queue.kind : 'retry');

/** The body is let go, and the page is fetched again once the licences are known. A site's pages mostly share one. */
function awaitLicenses(
  { queued }: UrlRequest,
  licenses: string[],
  { outcome, endedAt, request }: Exchange,
): UrlDecision {
  const { link, spent } = queued;
  const attempt = { at: endedAt, status: outcome.status, reason: 'license-unread', address: request.exit.address };
  const history = [...queued.history, attempt].slice(-MAX_HISTORY);
  if (history.filter(({ reason }) => reason === attempt.reason).length > MAX_LICENSE_WAITS)
    return { action: 'fail', reason: attempt.reason, detail: 'it links to a new licence each time', history };
  const requeue = { kind: retryKindOf(queued), dueAt: endedAt, queued: { link, spent, history } };
  return { action: 'retry', licenses, requeue };
}

/** A sitemap may lie on any host, but a page that is found in its place must be within the scope. */
function strayPageDetail({ queued: { link }, job, url }: UrlRequest, { body, headers }: HttpResponse) {
  const refusal = link.kind === 'sitemap' && job.scopeFrom(link.seed)(url);
  return refusal && !sniffListing(body, headers['content-type'] ?? '', true) ? `no sitemap, and ${refusal}` : undefined;
}

function decidePage(request: UrlRequest, response: HttpResponse, exchange: Exchange): UrlDecision {
  const { queued, url } = request;
  const stray = strayPageDetail(request, response);
  if (stray) return { action: 'drop', ruling: { verdict: 'out-of-scope', detail: stray } };
  const packedBody = packWithinLimit(request, response);
  if (!packedBody) {
    const detail = `the body has ${response.body.length} bytes`;
    return { action: 'fail', reason: 'body-too-large', detail, history: queued.history };
  }
  const terms = siteTermsOf(request, response, exchange.endedAt);
  if ('unread' in terms) return awaitLicenses(request, terms.unread, exchange);
  if ('failure' in terms)
    return { action: 'fail', reason: 'license-unread', detail: terms.failure, history: queued.history };
  return { action: 'parse', response, packedBody, url, optOut: terms };
}

function decideRetry(request: UrlRequest, exchange: Exchange, settings: ControlSettings, chance: number): UrlDecision {
  const { queued, job, host } = request;
  const { link } = queued;
  const { outcome, endedAt } = exchange;
  const { status, reason, detail } = outcome;
  // While a host's breaker is open, a request is a trial of the host, and its failure says nothing about the URL.
  const spends = spendsAttempt(outcome) && !(outcome.blame === 'host' && host.pace.breaker.open);
  const spent = queued.spent + Number(spends);
  const attempt = { at: endedAt, status, reason, address: exchange.request.exit.address };
  const history = [...queued.history, attempt].slice(-MAX_HISTORY);
  const retries = retriesAfter(outcome, job.settings.retries, !host.pages.isEmpty);
  if (spends && !mayRetry(outcome, spent, retries)) return { action: 'fail', reason, detail, history };
  const dueAt = endedAt + retryDelayMs(outcome, spent, settings, chance);
  return { action: 'retry', requeue: { kind: retryKindOf(queued), dueAt, queued: { link, spent, history } } };
}

function decideAnswer(request: UrlRequest, exchange: Exchange, settings: ControlSettings, chance: number): UrlDecision {
  const { outcome, response } = exchange;
  const { kind, status, detail } = outcome;
  if (response?.spentOn) return { action: 'follow', request };
  if (kind === 'ok' && response) return decidePage(request, response, exchange);
  if (kind === 'redirect' && response) return decideRedirect(request, response);
  if (kind === 'skipped') return { action: 'answered', ruling: { verdict: 'unwanted-type', detail } };
  if (kind === 'rejected' && outcome.retry === 'never')
    return { action: 'answered', ruling: { verdict: 'http-error', value: status, detail } };
  return decideRetry(request, exchange, settings, chance);
}

/** What becomes of a URL after one request. `chance` lies in [0, 1), and spreads retries over time. */
export function decideUrl(
  request: UrlRequest,
  exchange: Exchange,
  settings: ControlSettings,
  chance: number,
): UrlDecision {
  const decision = decideAnswer(request, exchange, settings, chance);
  if (decision.action === 'follow' || decision.action === 'retry' || decision.action === 'fail') return decision;

  const { link } = request.queued;
  const { outcome } = exchange;
  const hasMoved = outcome.kind === 'redirect' || (request.url !== link.url && outcome.status !== 304);
  // A redirect to another spelling of the same URL gives the same document, which parsing will replace.
  const isRespelt = hasMoved && decision.action === 'parse' && urlIdentity(request.url) === urlIdentity(link.url);
  const final = link.visit ? decideRevisit(request, exchange, decision, link.visit, hasMoved) : decision;
  return isGone(outcome) || (hasMoved && !isRespelt) ? { ...final, withdraws: true } : final;
}
