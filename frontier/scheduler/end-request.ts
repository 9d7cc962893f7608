import { type Ending, MAX_HOLD_MS } from '../../control/host-pace.ts';
import { retriesAfter } from '../../control/retry.ts';
import type { ControlSettings } from '../../schemas/settings/control.ts';
import type { Log } from '../../support/log.ts';
import type { Host } from './host.ts';
import type { Scheduler } from './scheduler.ts';
import type { Request, ResourceRequest, SiteFileRequest, UrlRequest } from './task.ts';
import type { Dequeue, RequestResult, Settlement } from './task-result.ts';

const NOTABLE_DELAY_MS = 30_000;

interface Options {
  scheduler: Pick<Scheduler, 'ended'>;
  control: ControlSettings;
  log: Log;
}

/** For what the host's next owner must keep to, even if this worker dies before the URL is settled. */
const saveNote = (host: Host): void => host.lease.guard(host.services.store.record({ notes: host.notes }));

function attemptOf(request: Request): Ending['attempt'] {
  if (request.kind !== 'url') return 'site-file';
  return request.queued.history.length > 0 ? 'retry' : 'first';
}

function updateSite(host: Host, request: SiteFileRequest, result: RequestResult, { control, log }: Options): void {
  const { kind, site, job, guessed } = request;
  const { settlement } = result;
  const { outcome, endedAt } = result.exchange;
  if (settlement.step === 'read-site-file') {
    site.received(kind, settlement.body, endedAt, control);
    const delayMs = kind === 'robots' ? (site.robots?.crawlDelayMs ?? 0) : 0;
    if (delayMs > 0) saveNote(host);
    if (delayMs >= NOTABLE_DELAY_MS) log.info(`${site.origin} asks for ${delayMs / 1000} s between requests`);
    return;
  }
  const knownAlive = !host.pages.isEmpty;
  const terms = { retries: retriesAfter(outcome, job.settings.retries, knownAlive), knownAlive, guessed };
  const isFirst = site.failed(kind, outcome, terms, endedAt, control, Math.random());
  if (isFirst && kind === 'robots' && !guessed && outcome.blame === 'host')
    log.warn(`Cannot get ${site.origin}/robots.txt: ${outcome.detail}`, { host: host.name, reason: outcome.reason });
}

/**
 * Stores the end of a Crawl-delay that outlasts a run. Site files that are read again after such a wait do not begin
 * another, or they would use up every turn that the host gives.
 */
function holdForLongDelay(
  host: Host,
  { task, exchange }: RequestResult,
  knownDelayMs: number,
  { control }: Options,
): void {
  const delayMs = Math.min(host.crawlDelayMs, MAX_HOLD_MS);
  if (delayMs <= control.maxRetryAfter || (task.kind !== 'url' && knownDelayMs >= delayMs)) return;
  host.pace.heldUntil = Math.max(host.pace.heldUntil, exchange.endedAt + delayMs);
}

function answerPage({ answer }: ResourceRequest, settlement: Settlement): void {
  if (settlement.step === 'answer-page') answer(settlement.answer);
}

function learnFromUrl(host: Host, request: UrlRequest, settlement: Dequeue, latencyMs: number): void {
  const { site, job, queued, url } = request;
  const { end, finalUrl = queued.link.url, licenses, leftWith } = settlement;
  if (licenses) site.wantLicenses(licenses);
  if (leftWith) host.services.departures.left(queued.link, leftWith);
  if (end !== 'fetched' && end !== 'answered') return;
  if (url !== queued.link.url) site.redirectEnds.add(job.tally, url);
  host.services.ranker.fetched(host, job, queued, finalUrl, latencyMs);
}

/** Lets the host, its site and the ranker learn from a request that has ended, and frees its connection. */
export function endRequest(host: Host, result: RequestResult, options: Options): void {
  const { task, settlement } = result;
  const { outcome, endedAt, latencyMs } = result.exchange;
  const knownDelayMs = host.crawlDelayMs;
  if (result.sentSitemaps) task.site.sitemapsSentTo.add(task.job.tally);
  if (settlement.step === 'follow') host.followUps.add(settlement.request);
  else if (task.kind === 'resource') answerPage(task, settlement);
  else if (task.kind !== 'url') updateSite(host, task, result, options);
  else if (settlement.step === 'dequeue') learnFromUrl(host, task, settlement, latencyMs);

  const { heldUntil, breaker } = host.pace;
  const ending = { outcome, startedAt: task.startedAt, sentRate: task.pacing.sent_rate, attempt: attemptOf(task) };
  holdForLongDelay(host, result, knownDelayMs, options);
  options.scheduler.ended(host, ending, endedAt);
  if (task.kind === 'resource') host.rendering.refuseIfResting(endedAt);
  host.services.longWaits.notice(host, endedAt);
  const { open } = host.pace.breaker;
  if (open && !breaker.open) options.log.warn(`Resting ${host.name}, which keeps failing: ${outcome.detail}`);
  if (host.pace.heldUntil !== heldUntil || open !== breaker.open) saveNote(host);
}
