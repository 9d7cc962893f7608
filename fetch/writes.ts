import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { breakerState } from '../control/host-breaker.ts';
import { noDocument } from '../corpus/curation/deletions.ts';
import type { Link } from '../schemas/records/link.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { type Answer, answerBy, answerTo } from '../seeds/answers.ts';
import { failedUrl, type Ruling, verdictOf } from '../urls/reports.ts';
import type { Exchange } from './classify.ts';
import type { Decided, DecidedRequest } from './decide.ts';
import type { Decision } from './decision.ts';

/** The topics that `writesOf` writes to. */
export const FETCH_WRITES = [
  topics.pages,
  topics.links,
  topics.fetches,
  topics.verdicts,
  topics.robotsFiles,
  topics.deletions,
  topics.answers,
];

function fetchRecord(
  { fetchId, request, outcome, response, latencyMs, ownDelayMs, endedAt }: Exchange,
  worker: string,
) {
  const { host } = request;
  const kind = request.kind === 'url' ? request.queued.link.kind : request.kind;
  return write(topics.fetches, {
    id: fetchId,
    job: request.job.name,
    url: response?.spentOn ?? request.url,
    host: host.name,
    domain: host.domain,
    kind: response?.spentOn ? 'session' : kind,
    attempt: request.kind === 'url' ? request.queued.history.length + 1 : 1,
    status: outcome.status,
    outcome: outcome.kind,
    reason: outcome.reason,
    blame: outcome.blame,
    address: request.exit.address,
    worker,
    bytes: response?.wireBytes ?? 0,
    latency_ms: latencyMs,
    started_at: request.startedAt,
    // A spread followed by more fields costs microseconds in Node 20.
    pacing: Object.assign(request.pacing, {
      own_delay_ms: ownDelayMs,
      breaker: breakerState(host.pace.breaker, endedAt),
    }),
  });
}

/** A URL leaves its queue with no verdict when the round that it belongs to is over. */
const answerOf = ({ ruling }: { ruling?: Ruling }, url: string): Answer =>
  ruling
    ? answerBy({ verdict: ruling.verdict, detail: ruling.detail ?? '', url })
    : { outcome: 'dropped', reason: 'round-over', detail: 'the job was removed or began a new round first' };

/** `url` is where the link's redirects have led. */
function urlWrites(link: Link, url: string, decision: Decision, fetchId: string, now: number): Write[] {
  function verdict(ruling?: Ruling): Write[] {
    const given = ruling && verdictOf({ job: link.job, url: link.url, fetchId }, ruling, now);
    if (!given) return [];
    return 'withdraws' in decision && decision.withdraws ? noDocument(link, given) : [write(topics.verdicts, given)];
  }
  switch (decision.action) {
    case 'parse': {
      const { response, packedBody, optOut } = decision;
      // A site's cookies are secrets, and nothing after the fetch needs them.
      const { 'set-cookie': _, ...headers } = response.headers;
      const page = write(topics.pages, {
        fetch_id: fetchId,
        link,
        url,
        status: response.status,
        headers,
        body: packedBody,
        site_opt_out: optOut.rule,
        site_reserved: optOut.tdmReserved,
        fetched_at: now,
      });
      return url === link.url ? [page] : [page, ...verdict({ verdict: 'redirect', detail: url })];
    }
    case 'replace':
      return [write(topics.links, decision.link), ...verdict(decision.ruling)];
    case 'answered':
    case 'drop':
      return [...verdict(decision.ruling), ...answerTo(link, answerOf(decision, url), now)];
    case 'fail': {
      const { reason, detail, history } = decision;
      return failedUrl(link, { stage: 'crawl', reason, detail, history }, now);
    }
    default:
      return [];
  }
}

/** The records that say what became of a request's URL. */
export function urlWritesOf({ task, exchange, decision }: DecidedRequest): Write[] {
  return task.kind === 'url' ? urlWrites(task.queued.link, task.url, decision, exchange.fetchId, exchange.endedAt) : [];
}

/** The records of the request itself. Every request has one on `fetches`, from which its host's rate is set. */
export function requestWritesOf({ task, exchange, decision, sitemaps }: DecidedRequest, worker: string): Write[] {
  const writes: Write[] = sitemaps.map((link) => write(topics.links, link));
  if (task.kind === 'robots' && decision.action === 'read-site-file') {
    const text = legacyHookDecode(decision.body);
    writes.push(write(topics.robotsFiles, { origin: task.site.origin, text, fetched_at: exchange.endedAt }));
  }
  writes.push(fetchRecord(exchange, worker), ...exchange.proxySignals);
  return writes;
}

/** All the records that a decision gives. */
export function writesOf(decided: Decided, worker: string): Write[] {
  if (!decided.exchange)
    return urlWrites(decided.task.queued.link, decided.task.queued.link.url, decided.decision, '', decided.decidedAt);
  return urlWritesOf(decided).concat(requestWritesOf(decided, worker));
}
