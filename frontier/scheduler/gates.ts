/**
 * The fetch policy. The first URL of a queue must pass each gate in turn, and the first gate that does not answer `go`
 * decides: the URL waits, or it is skipped. Gates only read. `Host` acts on their answer.
 */
import type { Job, JobBook } from '../../jobs/job.ts';
import { isEarlier } from '../../jobs/rounds.ts';
import { isCopy, isRetried } from '../../schemas/records/again.ts';
import type { Link } from '../../schemas/records/link.ts';
import { whyOutOfReach } from '../../urls/links.ts';
import { isCrawledWhole, suggestsWholeSite } from '../../urls/whole-site.ts';
import { isFirstFetch, isPeriodic, type QueueKind } from '../queues/queue-kinds.ts';
import type { RankedHost, Ranker } from '../ranking/ranker.ts';
import type { Site, SiteFile } from './site.ts';
import type { SkipCause } from './task.ts';

/** What the gates know of a queue's first URL. */
export interface Facts {
  link: Link;
  queueKind: QueueKind;
  /** The time of a retry or a repeat visit. Zero for other URLs. */
  dueAt: number;
  job: Job;
  site: Pick<Site, 'status'>;
  forgotten: Pick<JobBook['forgetList'], 'covering'>;
  /** The job's pages from this host, fetched or under way. */
  hostPages: number;
  /** Since when the host has failed, if it has been given up on. */
  downSince: number | undefined;
  /** The time of the last `weir retry` that the host has been tried again for. */
  retriedAt: number;
  host: RankedHost;
  ranker: Pick<Ranker, 'trapOf' | 'heldUntil'>;
  now: number;
}

/** What a wait asks of the host. With none, the time comes by itself, or something else wakes the host. */
export type Need = 'park' | 'host-trial' | 'better-url' | SiteFile;

export type Answer =
  { answer: 'go' } | { answer: 'wait'; until: number; need?: Need } | { answer: 'skip'; cause: SkipCause };

type Gate = (facts: Facts) => Answer;

const GO: Answer = { answer: 'go' };
const wait = (until: number, need?: Need): Answer => ({ answer: 'wait', until, need });
const skip = (cause: SkipCause): Answer => ({ answer: 'skip', cause });

/** What is left of an earlier round is dropped. A scheduled job's seed starts the new round instead. */
const currentRound: Gate = ({ link, queueKind, job }) => {
  if (!isEarlier(link.round, job.round)) return GO;
  const startsRound = queueKind === 'seed' && !isEarlier(link.round, job.record.round);
  return skip(startsRound ? { reason: 'new-round', round: job.round } : { reason: 'round-over' });
};

/** A scheduled job's seed only waits for the next round, and repeat visits wait while `revisit` is off. */
const activeQueue: Gate = ({ queueKind, job }) =>
  queueKind === 'seed' || (isPeriodic(queueKind) && !job.settings.revisit) ? wait(Infinity) : GO;

/** A URL that was queued under a wider scope or depth is dropped. Its link stays stored, in case they widen again. */
const withinReach: Gate = ({ link, job }) =>
  job.record.reach_changed && whyOutOfReach(link, job) ? skip({ reason: 'out-of-reach' }) : GO;

const hostPageLimit: Gate = ({ queueKind, job, hostPages }) =>
  isFirstFetch(queueKind) && hostPages >= (job.settings.maxPagesPerHost ?? Infinity) ? wait(Infinity, 'park') : GO;

const dueTime: Gate = ({ dueAt, now }) => (dueAt > now ? wait(dueAt) : GO);

const notForgotten: Gate = ({ link, forgotten }) => {
  const by = forgotten.covering(link.url);
  return by ? skip({ reason: 'forgotten', by }) : GO;
};

/** A duplicate that is fetched again is exempt, since its pattern was judged while another page held its text. */
const notInTrap: Gate = ({ link, queueKind, ranker }) => {
  const detail = queueKind === 'ready' && !isCopy(link) && ranker.trapOf(link);
  return detail ? skip({ reason: 'trap', detail }) : GO;
};

/** Whoever runs `weir retry` thinks that the host is back, so each such command earns it one trial at once. */
const hostUp: Gate = ({ link, retriedAt, downSince, now }) => {
  if (isRetried(link) && link.found_at > retriedAt) return wait(now, 'host-trial');
  return downSince === undefined ? GO : skip({ reason: 'host-down', since: downSince });
};

/** Retries are exempt. Their queue is in order of time, so one that waited would block the urgent ones behind it. */
const minPriority: Gate = ({ link, queueKind, job }) =>
  queueKind !== 'retry' && link.priority < (job.settings.minPriority ?? -Infinity) ? wait(Infinity, 'better-url') : GO;

/** Under a page limit, an unpromising URL waits until the ranker has learnt from the host's latest pages. */
const worthAPage: Gate = ({ link, queueKind, job, host, ranker, now }) => {
  const until = queueKind === 'ready' ? ranker.heldUntil(host, link, job, now) : 0;
  return until > now ? wait(until) : GO;
};

const siteRules: Gate = ({ link, job, site, now }) => {
  const mayGuess = () => suggestsWholeSite(link) && isCrawledWhole(link, job);
  const status = site.status({ url: link.url, purpose: job.settings.purpose, mayGuess }, now);
  if ('waitUntil' in status) return wait(status.waitUntil);
  if ('fetch' in status) return wait(Infinity, status.fetch);
  if ('unreachable' in status) return skip({ reason: 'robots-unreachable', outcome: status.unreachable });
  if (status.robots.allows(link.url)) return GO;
  return skip({ reason: 'robots-disallowed', rule: status.robots.decidingRule(link.url) ?? '' });
};

/** The site's rules come last, so that no robots.txt is fetched for a URL that would not be. */
const GATES: Gate[] = [
  currentRound,
  activeQueue,
  withinReach,
  hostPageLimit,
  dueTime,
  notForgotten,
  notInTrap,
  hostUp,
  minPriority,
  worthAPage,
  siteRules,
];

export function askGates(facts: Facts): Answer {
  for (const gate of GATES) {
    const answer = gate(facts);
    if (answer !== GO) return answer;
  }
  return GO;
}
