import type { Blame, OutcomeKind } from '../schemas/records/fetch.ts';
import { blockPageOf } from '../web/http/block-pages.ts';
import { type FailureReason, type HttpResponse, type HttpResult, isFailure } from '../web/http/exchange.ts';
import { retryAfterMs } from '../web/http/retry-after.ts';

/** What one request came to, whose fault that is, and whether trying again could help. */
export interface Outcome {
  kind: OutcomeKind;
  status: number;
  /** Empty on success. */
  reason: string;
  detail: string;
  blame: Blame;
  /** `later` is for block pages, which asking soon again only prolongs. */
  retry: 'never' | 'soon' | 'later';
  retryAfterMs?: number;
}

type Grade = [kind: OutcomeKind, blame: Blame, retry: Outcome['retry']];

const FAILURES: Record<FailureReason, Grade> = {
  'address-refused': ['error', 'url', 'never'],
  'dns-not-found': ['error', 'host', 'never'],
  'dns-failure': ['error', 'host', 'soon'],
  'connection-refused': ['error', 'host', 'soon'],
  'connection-reset': ['error', 'host', 'soon'],
  'host-unreachable': ['error', 'host', 'soon'],
  'network-down': ['error', 'self', 'soon'],
  certificate: ['error', 'host', 'never'],
  tls: ['error', 'host', 'soon'],
  timeout: ['error', 'host', 'soon'],
  'bad-response': ['error', 'url', 'soon'],
  'body-cut-short': ['error', 'host', 'soon'],
  'bad-encoding': ['error', 'url', 'soon'],
  'body-too-large': ['error', 'url', 'never'],
  'unwanted-type': ['skipped', 'none', 'never'],
  'proxy-unreachable': ['error', 'address', 'soon'],
  'proxy-auth': ['error', 'address', 'soon'],
  'proxy-error': ['error', 'address', 'soon'],
  'sign-in-failed': ['error', 'url', 'never'],
  'signed-out': ['error', 'url', 'never'],
  'sign-out-link': ['error', 'url', 'never'],
  aborted: ['error', 'self', 'soon'],
};

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

function gradeOf({ status, headers }: HttpResponse): Grade {
  if ((status >= 200 && status < 300) || status === 304) return ['ok', 'none', 'never'];
  if (REDIRECTS.has(status) && headers.location !== undefined) return ['redirect', 'none', 'never'];
  if (status === 429 || status === 503) return ['refused', 'host', 'soon'];
  if (status === 408 || status === 425 || (status >= 500 && status !== 501 && status !== 505))
    return ['error', 'host', 'soon'];
  return ['rejected', 'url', 'never'];
}

export function outcomeOf(result: HttpResult, now: number): Outcome {
  if (isFailure(result)) {
    const [kind, blame, retry] = FAILURES[result.reason];
    return { kind, blame, retry, status: result.status ?? 0, reason: result.reason, detail: result.detail };
  }
  const { status, headers } = result;
  const [kind, blame, retry] = gradeOf(result);
  // A 429 says what it means, whatever page comes with it.
  const wall = kind === 'redirect' || status === 429 ? undefined : blockPageOf(result);
  if (!wall && kind === 'ok') return { kind, blame, retry, status, reason: '', detail: '' };

  const answer = { status, retryAfterMs: retryAfterMs(headers, now) };
  // On a redirect, Retry-After is the least wait before following it (RFC 9110, 10.2.3).
  if (kind === 'redirect') return { ...answer, kind, blame, retry, reason: '', detail: '' };
  if (wall) return { ...answer, kind: 'refused', blame: 'host', retry: 'later', reason: 'block-page', detail: wall };
  return { ...answer, kind, blame, retry, reason: `http-${status}`, detail: `the server answered ${status}` };
}

/** Only a failure of the URL or its host uses up one of the URL's attempts. */
export const spendsAttempt = ({ blame }: Outcome): boolean => blame === 'url' || blame === 'host';
