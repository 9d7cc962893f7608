import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { checkSettings } from '../../schemas/settings/check.ts';
import { choice } from '../../schemas/settings/kinds.ts';
import { UsageError } from '../../support/errors.ts';
import { Semaphore } from '../../support/semaphore.ts';
import type { ReviewContext } from '../../topologies/review/curate-here.ts';
import { reviewPages } from '../../topologies/review.ts';
import { DECISION_HEADER } from '../page/review/wire.ts';

/**
 * Whether a request comes from the dashboard's own page, or from a program that is no browser. A form cannot set a
 * header, and another site's script may only if a preflight allows it, which this server never does. What the browser
 * says of the sender is checked as well. The server's check of the Host header stops a name that was rebound.
 */
export function isFromOwnPage({ host, origin, 'sec-fetch-site': site, ...headers }: IncomingHttpHeaders): boolean {
  if (headers[DECISION_HEADER] === undefined) return false;
  // A proxy may rewrite the Host header, so the browser's own judgement comes first.
  if (site !== undefined) return site === 'same-origin';
  return origin === undefined || URL.parse(origin)?.host === host;
}

const query = z.object({ action: choice('accept', 'reject', 'undo'), job: z.string(), id: z.string() });

const REFUSALS = {
  accept: 'This page is neither held nor kept, or has no text to accept.',
  reject: 'This page is neither held nor kept.',
  undo: 'This page has no decision to undo, or has been fetched again since.',
};

/** Gives a function that takes the decision in a request's query. Decisions are taken one at a time, in order. */
export function decisionTaker(context: ReviewContext): (parameters: URLSearchParams) => Promise<void> {
  const turns = new Semaphore(1);
  return async (parameters) => {
    const { action, ...page } = checkSettings(query, Object.fromEntries(parameters), 'the query');
    const changes = await turns.during(1, () => reviewPages(action, [page], context));
    if (changes.length === 0) throw new UsageError(REFUSALS[action]);
  };
}
