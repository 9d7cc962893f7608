/**
 * Crawls a job's stored links in place of the web. It goes breadth first from the seeds under the job's settings, so it
 * reaches what a new crawl would, as far as the pages have been read, and each URL at its least depth.
 */
import type { Job } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import type { Link } from '../../schemas/records/link.ts';
import { originOf } from '../../support/hosts.ts';
import { childOf, isOwnListing, isSeed, movedTo } from '../../urls/links.ts';
import { trapOf } from '../../urls/traps.ts';
import { isCrawledWhole, suggestsWholeSite } from '../../urls/whole-site.ts';
import type { EdgeKind, KnownUrl, LinkGraph, StoredSeed } from './link-graph.ts';

export interface Walk {
  /** Each URL that is reached, with the link that leads there. */
  reached: Map<KnownUrl, Link>;
  /** URLs that those link to, and the scope rules out. */
  outOfScope: KnownUrl[];
}

const linkToSeed = (seed: StoredSeed, { name, round }: Job, now: number): Link => ({
  ...{ ...seed, job: name, round, seed: seed.url, found_at: now },
  ...{
    kind: 'page',
    parent: null,
    anchor: '',
    depth: 0,
    bare: false,
    again: again.never,
    modified_at: null,
    visit: null,
    seed_ref: null,
  },
});

function linkAlong(parent: Link, kind: EdgeKind, url: string, now: number): Link {
  if (kind === 'redirect' || kind === 'refresh') return movedTo(parent, url, parent.hops + 1);
  if (kind === 'next') return { ...childOf(parent, { url, kind: 'page' }, now), depth: parent.depth };
  return childOf(parent, { url, kind }, now);
}

/** The rules of the parse stage, and of redirects. */
function refusalOf(parent: Link, kind: EdgeKind, to: KnownUrl, job: Job): 'scope' | 'other' | undefined {
  const { maxDepth = Infinity, sitemaps, limits } = job.settings;
  const isListing = kind === 'sitemap' || kind === 'feed';
  const isMove = kind === 'redirect' || kind === 'refresh';
  if (isListing && !sitemaps) return 'other';
  const isExempt = isListing
    ? isOwnListing(parent, { url: to.url, kind })
    : isMove && (isSeed(parent) || parent.kind !== 'page');
  if (!isExempt && job.scopeFrom(parent.seed)(to.url)) return 'scope';
  if ((kind === 'page' || isListing) && parent.depth >= maxDepth) return 'other';
  return to.foundAt === undefined && trapOf(to.url, { maxUrlLength: limits.urlLength }) ? 'other' : undefined;
}

export function walk(graph: LinkGraph, job: Job, now: number): Walk {
  const reached = new Map<KnownUrl, Link>();
  const outOfScope = new Set<KnownUrl>();
  const levels: KnownUrl[][] = [];

  function reach(known: KnownUrl, link: Link): void {
    if (link.depth >= (reached.get(known)?.depth ?? Infinity)) return;
    reached.set(known, link);
    levels[link.depth] ??= [];
    levels[link.depth]?.push(known);
  }

  function follow(parent: Link, kind: EdgeKind, targets: KnownUrl[] = []): void {
    for (const to of targets) {
      if ((reached.get(to)?.depth ?? Infinity) <= parent.depth + Number(kind === 'page')) continue;
      const refusal = refusalOf(parent, kind, to, job);
      if (refusal === 'scope') outOfScope.add(to);
      if (!refusal) reach(to, linkAlong(parent, kind, to.url, now));
    }
  }

  /** They may lie on any host. */
  function followSitemaps(page: Link): void {
    const site = graph.sites.get(originOf(page.url));
    if (!site || page.kind !== 'page') return;
    follow({ ...page, url: `${originOf(page.url)}/robots.txt`, kind: 'sitemap' }, 'sitemap', site.sitemaps);
    if (suggestsWholeSite(page) && isCrawledWhole(page, job)) follow(page, 'sitemap', site.guesses);
  }

  for (const seed of graph.seeds) reach(graph.get(seed.url), linkToSeed(seed, job, now));
  for (const [depth, level] of levels.entries()) {
    for (const known of level) {
      const link = reached.get(known);
      if (link?.depth !== depth) continue;
      for (const [kind, targets] of Object.entries(known.links)) follow(link, kind as EdgeKind, targets);
      if (known.verdict) followSitemaps(link);
    }
  }
  return { reached, outOfScope: [...outOfScope].filter((known) => !reached.has(known)) };
}
