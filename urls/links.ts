import type { Job } from '../jobs/job.ts';
import { again } from '../schemas/records/again.ts';
import type { Link, LinkKind } from '../schemas/records/link.ts';
import type { Page } from '../schemas/records/page.ts';
import { hostOf } from '../support/hosts.ts';
import { trapOf } from './traps.ts';

export interface Found {
  url: string;
  kind: LinkKind;
  anchor?: string;
  modifiedAt?: number | null;
}

/** The anchor of a link from a page of an API that held new entries. Such pages give no text, and yet are no trap. */
export const MORE_ENTRIES = '(more entries)';

/** A link that was found on `parent`, one step deeper. It keeps the seed's job, priority and metadata. */
export const childOf = (parent: Link, { url, kind, anchor = '', modifiedAt = null }: Found, now: number): Link => ({
  job: parent.job,
  url,
  kind,
  seed: parent.seed,
  parent: parent.url,
  anchor,
  // A sitemap or feed adds no depth: what it lists is one link away from the page that named it.
  depth: parent.depth + (kind === 'page' ? 1 : 0),
  hops: 0,
  bare: false,
  priority: parent.priority,
  metadata: parent.metadata,
  round: parent.round,
  again: again.never,
  found_at: now,
  modified_at: modifiedAt,
  visit: null,
  seed_ref: null,
});

/** Whether a link is a seed, or the target of a seed's redirect. */
export const isSeed = (link: Link): boolean => link.url === link.seed && link.depth === 0;

/** The link after a redirect. If it is a seed, its scope is measured from the new URL. */
export const movedTo = (link: Link, url: string, hops: number): Link => ({
  ...link,
  url,
  hops,
  bare: false,
  seed: isSeed(link) ? url : link.seed,
  ...(link.visit && url !== link.url && { visit: null, again: again.never }),
});

export const atItsFinalUrl = (page: Page): Page => ({ ...page, link: movedTo(page.link, page.url, page.link.hops) });

/** Gives a test for the links that descend from `seed`. It says why the job does not follow one, if it does not. */
export function refusalsFor(job: Job, seed: string): (url: string) => string | undefined {
  const outOfScope = job.scopeFrom(seed);
  const limits = { maxUrlLength: job.settings.limits.urlLength };
  return (url) => outOfScope(url) ?? trapOf(url, limits);
}

/** Scope and patterns are about pages. A site's own sitemaps and feeds are the way to those, wherever they lie. */
export const isOwnListing = (parent: Pick<Link, 'url' | 'kind'>, { url, kind }: Found): boolean =>
  kind !== 'page' && (parent.kind === 'sitemap' || hostOf(url) === hostOf(parent.url));

/** Says why the job's scope or depth, as they are now, rule out a link that was queued under other settings. */
export function whyOutOfReach(link: Pick<Link, 'url' | 'kind' | 'seed' | 'depth'>, job: Job): string | undefined {
  const { maxDepth = Infinity, sitemaps } = job.settings;
  if (link.url === link.seed) return undefined;
  if (link.kind !== 'page' && !sitemaps) return 'sitemaps is off';
  // What a sitemap or feed lists is one step deeper than it is.
  if (link.depth + Number(link.kind !== 'page') > maxDepth) return `deeper than --max-depth ${maxDepth}`;
  return link.kind === 'page' ? job.scopeFrom(link.seed)(link.url) : undefined;
}
