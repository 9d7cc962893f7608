import { hasUnreadableExtension } from '../../corpus/formats/readable.ts';
import { hostNoteName, readHostNote } from '../../frontier/scheduler/host-note.ts';
import type { Job } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import { hostOf, originOf } from '../../support/hosts.ts';
import { fingerprintsOf } from '../../urls/identity.ts';
import { refusalsFor, whyOutOfReach } from '../../urls/links.ts';
import type { Sources } from '../sources.ts';
import { type Pace, paceOf, partitionOfHost } from './host-pace.ts';
import { storedRobots } from './robots-copy.ts';
import { type UrlFacts, urlFacts } from './url-facts.ts';

export interface UrlStory extends UrlFacts {
  kind: 'url';
  url: string;
  job: string;
  /** Its verdict, or else `queued`, `retrying`, `fetched`, `out-of-scope`, `robots-disallowed` or `unseen`. */
  state: string;
  /** The rule under which the job follows no link to it. */
  outOfScope?: string;
  /** Absent until the crawl has read the site's robots.txt. */
  robots?: { allowed: boolean; rule?: string; fetchedAt: string };
  /** The target of the `weir forget` that covers it. */
  forgottenAs?: string;
  /** Set if degraded mode holds it back. */
  minPriority?: number;
  /** The job's setting that keeps it from being fetched, or may have, with its value. */
  limit?: string;
  pace: Pace;
}

/** Scope depends on the seed. A URL that was never queued has none, so a seed that led to its host is used. */
async function scopeRefusal({ warehouse }: Sources, job: Job, url: string, { origin }: UrlFacts) {
  if (origin?.seed === url) return undefined;
  const seedOf = (filter: string) =>
    warehouse.select<{ seed: string }>(`SELECT seed FROM origins_rows WHERE job = {job:String} ${filter} LIMIT 1`, {
      job: job.name,
      host: hostOf(url),
    });
  const { seed = url } = origin ?? (await seedOf('AND host = {host:String}'))[0] ?? (await seedOf(''))[0] ?? {};
  const refusal = refusalsFor(job, seed)(url);
  return refusal ?? (hasUnreadableExtension(url) ? 'its ending names a kind of file that holds no text' : undefined);
}

function stateOf(story: Omit<UrlStory, 'state'>, isSeen: boolean): string {
  const { verdict, attempts, deadLetter } = story;
  const last = attempts.at(-1);
  if (story.forgottenAs) return 'forgotten';
  // A failure whose dead letter is gone has been requeued.
  if (verdict) return verdict.verdict === 'failed' && !deadLetter ? 'queued' : verdict.verdict;
  if (last) return last.reason === '' ? 'fetched' : 'retrying';
  if (story.robots?.allowed === false && (isSeen || !story.outOfScope)) return 'robots-disallowed';
  if (isSeen) return 'queued';
  return story.outOfScope ? 'out-of-scope' : 'unseen';
}

async function limitOn(story: Omit<UrlStory, 'limit'>, job: Job, sources: Sources): Promise<string | undefined> {
  const { frontier } = sources;
  const { state, url } = story;
  const { maxDepth, maxPages, maxPagesPerHost = Infinity } = job.settings;
  if (!['unseen', 'queued', 'retrying'].includes(state)) return undefined;
  const host = hostOf(url);
  const [{ counters }, [note]] = await Promise.all([
    frontier.totals(),
    frontier.notes(partitionOfHost(sources, host), [hostNoteName(host)]),
  ]);
  const limits = [
    state === 'unseen' && maxDepth !== undefined && `maxDepth is ${maxDepth}`,
    (counters[job.tally] ?? 0) >= (job.pageLimit ?? Infinity) && `maxPages is ${maxPages}`,
    (readHostNote(note).pages[job.tally] ?? 0) >= maxPagesPerHost && `maxPagesPerHost is ${maxPagesPerHost}`,
  ];
  return limits.filter(Boolean).join(' and ') || undefined;
}

export async function urlStory(sources: Sources, job: Job, url: string, now: number): Promise<UrlStory> {
  const { warehouse, frontier, jobs } = sources;
  const host = hostOf(url);
  // The seen set records a URL for its own depth and all greater ones, so the greatest is the one to look up.
  const { maxDepth } = job.settings;
  const link = { job: job.name, round: job.round, again: again.never, url, depth: maxDepth ?? 0 };
  const [facts, [isSeen = false], [file], pace] = await Promise.all([
    urlFacts(warehouse, job.name, url),
    frontier.hasSeen(partitionOfHost(sources, host), fingerprintsOf(link, maxDepth)),
    storedRobots(warehouse, [originOf(url)], job.settings.userAgent),
    paceOf(sources, host, [job.name], now),
  ]);
  const { minPriority = -Infinity } = job.settings;
  const story = {
    kind: 'url' as const,
    url,
    job: job.name,
    ...facts,
    outOfScope: await scopeRefusal(sources, job, url, facts),
    robots: file && {
      allowed: file.robots.allows(url),
      rule: file.robots.decidingRule(url),
      fetchedAt: file.fetchedAt,
    },
    forgottenAs: jobs.forgetList.covering(url)?.target,
    minPriority: facts.origin && facts.origin.priority < minPriority ? minPriority : undefined,
    pace,
  };
  // A URL leaves its queue when the scope or depth is narrowed, though it stays in the seen set.
  const isDropped =
    job.record.reach_changed && facts.origin && whyOutOfReach({ ...facts.origin, url, kind: 'page' }, job);
  const state = stateOf(story, !isDropped && (isSeen || facts.origin !== undefined));
  return { ...story, state, limit: await limitOn({ ...story, state }, job, sources) };
}
