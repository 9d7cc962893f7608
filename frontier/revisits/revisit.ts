/**
 * When to visit a page again. Each visit finds it changed or not, which gives an estimate of how often it changes, and
 * the next wait is set so that a fixed share of visits finds a change. The wait grows by a bounded factor while nothing
 * changes, and stays between `revisit` and the longest wait for the page's kind.
 */
import { again } from '../../schemas/records/again.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Visit } from '../../schemas/records/visit.ts';
import type { JobSettings } from '../../schemas/settings/job.ts';
import { isSeed } from '../../urls/links.ts';
import type { QueueKind } from '../queues/queue-kinds.ts';

/** What a visit still counts for after the next. The estimate rests on about the last seven. */
const MEMORY = 0.85;
/** As in HTTP's heuristic freshness: a page that has not changed for long will not change soon. */
const SHARE_OF_AGE = 0.1;
const MAX_WAIT_AFTER_FAILURE_MS = 86_400_000;

/** `start` is in shortest waits. `changesPerVisit` is the aim: at 0.7, half the visits find a change. */
const LISTING = { start: 1, growth: 1.5, changesPerVisit: 0.35 };
const ARTICLE = { start: 2, growth: 2, changesPerVisit: 0.7 };

export type RevisitSettings = Pick<JobSettings, 'revisit' | 'revisits'>;

/** What one visit saw of a page. */
export type Sighting = Pick<Visit, 'etag' | 'last_modified' | 'digest' | 'fingerprints' | 'listing'>;

/** The sources of new URLs have a queue of their own, so that no backlog of articles holds them up. */
export const queueKindOfVisit = (link: Link): QueueKind => (link.kind !== 'page' || isSeed(link) ? 'poll' : 'revisit');

function timed(link: Link, visit: Omit<Visit, 'due_at'>, { revisit = 0, revisits }: RevisitSettings): Visit {
  const forListing = link.kind === 'feed' ? revisits.longestForFeeds : revisits.longestForListings;
  const interval_ms = Math.max(revisit, Math.min(visit.interval_ms, visit.listing ? forListing : revisits.longest));
  return { ...visit, interval_ms, due_at: Math.round(visit.visited_at + interval_ms) };
}

function firstVisit(link: Link, seen: Sighting, settings: RevisitSettings, now: number): Visit {
  // A listing's date says little: the next entry may come at any time.
  const modifiedAt = seen.listing ? now : (link.modified_at ?? (Date.parse(seen.last_modified) || now));
  const soonest = (settings.revisit ?? 0) * (seen.listing ? LISTING : ARTICLE).start;
  const interval_ms = Math.max(soonest, (now - modifiedAt) * SHARE_OF_AGE);
  const unwatched = { number: 0, looks: 0, changes: 0, watched_ms: 0, trusts_dates: true, misses: 0 };
  return timed(link, { ...seen, ...unwatched, interval_ms, visited_at: now }, settings);
}

/** The state of a URL after a visit that found it, changed or not. */
export function afterVisit(link: Link, seen: Sighting, settings: RevisitSettings, now: number): Visit {
  const last = link.visit;
  if (!last) return firstVisit(link, seen, settings, now);
  const changed = seen.digest !== last.digest;
  const looks = last.looks * MEMORY + 1;
  const changes = last.changes * MEMORY + Number(changed);
  const watched_ms = last.watched_ms * MEMORY + Math.max(1, now - last.visited_at);
  // Cho and Garcia-Molina's estimator, which allows for the changes that fell between the same two visits.
  const changesPerMs = (Math.log((looks + 0.5) / (looks - changes + 0.5)) * looks) / watched_ms;
  const { growth, changesPerVisit } = seen.listing ? LISTING : ARTICLE;
  const interval_ms = Math.min(changesPerVisit / changesPerMs, last.interval_ms * (changed ? 1 : growth));
  const wasAnnounced = (link.modified_at ?? 0) > last.visited_at;
  const trusts_dates = changed || (last.trusts_dates && !wasAnnounced);
  const { etag, last_modified, digest, fingerprints, listing } = seen;
  const learnt = { looks, changes, watched_ms, trusts_dates, misses: 0, interval_ms, visited_at: now };
  return timed(link, { ...last, etag, last_modified, digest, fingerprints, listing, ...learnt }, settings);
}

/** A visit that failed says nothing of the page, so only the next one moves. */
export function afterFailure(last: Visit, now: number): Visit {
  const sinceSeenMs = Math.min(now - last.visited_at, MAX_WAIT_AFTER_FAILURE_MS);
  return { ...last, due_at: Math.round(now + Math.max(last.interval_ms, sinceSeenMs)) };
}

/** A page that is gone is looked for a few more times, and counts as new if it is back. Undefined ends the visits. */
export function afterMiss(last: Visit, { revisits }: RevisitSettings, now: number): Visit | undefined {
  const misses = last.misses + 1;
  const forgotten = { etag: '', last_modified: '', digest: '', fingerprints: null };
  return misses < revisits.misses ? { ...afterFailure(last, now), ...forgotten, misses } : undefined;
}

/** Brings a visit forward, if a sitemap or feed dates a change after the last one. */
export function announced(link: Link, modifiedAt: number, { revisit = 0 }: RevisitSettings, now: number): Link {
  const { visit } = link;
  if (!visit?.trusts_dates || modifiedAt <= visit.visited_at) return link;
  const due_at = Math.max(now, visit.visited_at + revisit);
  return due_at < visit.due_at ? { ...link, modified_at: modifiedAt, visit: { ...visit, due_at } } : link;
}

/** The link that asks for the next visit. Its number lets it past the seen set once, so replay cannot fork the visits. */
export function nextVisit(link: Link, visit: Visit): Link {
  const number = visit.number + 1;
  return { ...link, hops: 0, bare: false, seed_ref: null, again: again.revisit(number), visit: { ...visit, number } };
}
