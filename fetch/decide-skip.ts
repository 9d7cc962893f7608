import type { Skip } from '../frontier/scheduler/task.ts';
import { forgottenBy } from '../jobs/forget-list.ts';
import { again } from '../schemas/records/again.ts';
import { movedTo } from '../urls/links.ts';
import type { UrlDecision } from './decision.ts';

/** What becomes of a URL that the frontier's gates did not let through. */
export function decideSkip({ queued: { link, history }, cause }: Skip, now: number): UrlDecision {
  switch (cause.reason) {
    case 'round-over':
    case 'out-of-reach':
      return { action: 'drop' };
    case 'new-round': {
      // The seed also goes back to wait for the next round. If a crash repeats this, the seen set drops the second link.
      const seed = { ...link, round: cause.round, found_at: now };
      const queued = { link: seed, spent: 0, history: [] };
      return {
        action: 'replace',
        link: { ...seed, again: again.never },
        requeue: { kind: 'seed', dueAt: now, queued },
      };
    }
    case 'trap':
      return { action: 'drop', ruling: { verdict: 'trap', detail: cause.detail } };
    case 'forgotten':
      return { action: 'drop', ruling: forgottenBy(cause.by) };
    case 'robots-disallowed':
      return { action: 'drop', ruling: { verdict: 'robots-disallowed', detail: cause.rule }, withdraws: true };
    case 'host-down': {
      const detail = `the host has failed every trial since ${new Date(cause.since).toISOString()}`;
      return { action: 'fail', reason: 'host-down', detail, history };
    }
    case 'robots-unreachable': {
      const { status, blame, reason, detail } = cause.outcome;
      // A seed that came with no scheme falls back to http when https gives no answer at all.
      if (link.bare && status === 0 && blame === 'host')
        return { action: 'replace', link: movedTo(link, link.url.replace('https:', 'http:'), 0) };
      return { action: 'fail', reason, detail: `robots.txt could not be fetched: ${detail}`, history };
    }
  }
}
