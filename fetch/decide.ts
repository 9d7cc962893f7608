import { map, type OperatorFunction } from 'rxjs';
import { answerOf } from '../frontier/scheduler/resource.ts';
import type { Skip } from '../frontier/scheduler/task.ts';
import type { Dequeue, RequestResult, Settlement, SkipResult } from '../frontier/scheduler/task-result.ts';
import type { Link } from '../schemas/records/link.ts';
import type { ControlSettings } from '../schemas/settings/control.ts';
import type { Exchange } from './classify.ts';
import { decideSiteFile } from './decide-site-file.ts';
import { decideSkip } from './decide-skip.ts';
import { decideUrl } from './decide-url.ts';
import type { Decision, UrlDecision } from './decision.ts';
import { sitemapLinksOf } from './sitemap-links.ts';

export interface DecidedRequest extends RequestResult {
  exchange: Exchange;
  decision: Decision;
  sitemaps: Link[];
}

export interface DecidedSkip extends SkipResult {
  decision: UrlDecision;
  decidedAt: number;
}

/** A task with its decision, which `writesOf` turns into records, and its settlement, which the frontier carries out. */
export type Decided = DecidedRequest | DecidedSkip;

function dequeueOf(decision: UrlDecision): Dequeue {
  const { action, requeue } = decision;
  if (action === 'parse') return { step: 'dequeue', end: 'fetched', requeue, finalUrl: decision.url };
  if (action === 'answered') return { step: 'dequeue', end: 'answered', requeue, finalUrl: decision.finalUrl };
  if (action === 'replace') return { step: 'dequeue', end: 'passed', requeue, leftWith: decision.leftWith };
  if (action === 'retry') return { step: 'dequeue', end: 'passed', requeue, licenses: decision.licenses };
  return { step: 'dequeue', end: action === 'fail' ? 'failed' : 'passed', requeue };
}

function settlementOf(decision: Decision): Settlement {
  switch (decision.action) {
    case 'follow':
      return { step: 'follow', request: decision.request };
    case 'read-site-file':
      return { step: 'read-site-file', body: decision.body };
    case 'site-file-failed':
      return { step: 'site-file-failed' };
    case 'answer-page':
      return { step: 'answer-page', answer: decision.answer };
    default:
      return dequeueOf(decision);
  }
}

function decisionOn(exchange: Exchange, settings: ControlSettings, chance: number): Decision {
  const { request, outcome, response } = exchange;
  if (request.kind === 'url') return decideUrl(request, exchange, settings, chance);
  if (request.kind === 'resource') return { action: 'answer-page', answer: answerOf(outcome, response) };
  return decideSiteFile(request, exchange);
}

export function decidedRequest(exchange: Exchange, settings: ControlSettings, chance: number): DecidedRequest {
  const { request: task, endedAt } = exchange;
  const decision = decisionOn(exchange, settings, chance);
  const sitemaps = task.kind === 'url' ? sitemapLinksOf(task, endedAt) : undefined;
  const settlement = settlementOf(decision);
  return { task, exchange, decision, settlement, sitemaps: sitemaps ?? [], sentSitemaps: sitemaps !== undefined };
}

function decidedSkip(task: Skip, now: number): DecidedSkip {
  const decision = decideSkip(task, now);
  return { task, decision, settlement: dequeueOf(decision), decidedAt: now };
}

/** Says what follows from each exchange or skip. It changes nothing: all the functions that it calls are pure. */
export const decide = (settings: ControlSettings): OperatorFunction<Exchange | Skip, Decided> =>
  map((value) =>
    value.kind === 'skip' ? decidedSkip(value, Date.now()) : decidedRequest(value, settings, Math.random()),
  );
