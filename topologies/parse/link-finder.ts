import type { PageContent, PageLink } from '../../corpus/formats/page-content.ts';
import { hasUnreadableExtension, namesUnreadableFile } from '../../corpus/formats/readable.ts';
import type { Job } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import type { Link } from '../../schemas/records/link.ts';
import { originOf } from '../../support/hosts.ts';
import { RecentSet } from '../../support/recent-set.ts';
import { normalizeWithRoute } from '../../urls/hash-routes.ts';
import { childOf, type Found, isOwnListing, isSeed, movedTo, refusalsFor } from '../../urls/links.ts';
import { verdictOf } from '../../urls/reports.ts';
import { trapOf } from '../../urls/traps.ts';
import { normalizeUrl } from '../../urls/url.ts';
import type { Reading } from './parsed-page.ts';

type Followed = Pick<Reading, 'links' | 'traps'> & { outOfScope: string[] };

const REMEMBERED_LINKS = 100_000;

/** Whether an href means the same on every page of an origin. */
const isAnchored = (href: string): boolean =>
  href.startsWith('/') || href.startsWith('http://') || href.startsWith('https://');

/**
 * Picks the links that one job follows. Most of a page's links are the site's menus, so it remembers which it has
 * dealt with lately and neither resolves nor sends them again. The frontier's seen set stays the authority. This is
 * safe under a crash, since the page that first gave a link is not committed until that link is published.
 */
export class LinkFinder {
  readonly job: Job;
  readonly #dealtWith = new RecentSet(REMEMBERED_LINKS);

  constructor(job: Job) {
    this.job = job;
  }

  /** With `hasRoutes`, as for a page that has been in the browser, a link's hash route is part of its URL. */
  onPage(parent: Link, { links, base, charset }: PageContent, now: number, hasRoutes = false): Followed {
    const resolve = hasRoutes ? normalizeWithRoute : normalizeUrl;
    const { maxDepth = Infinity, sitemaps } = this.job.settings;
    const refuses = refusalsFor(this.job, parent.seed);
    const moved = links
      .filter(({ kind }) => kind === 'refresh')
      .flatMap(({ href }) => this.#refresh(parent, resolve(href, base, charset), refuses));
    if (parent.depth >= maxDepth) return { links: moved, traps: [], outOfScope: [] };

    const setting = `${this.#roundAndDepthOf(parent)} ${this.job.rootOf(parent.seed)} ${charset} ${originOf(base)} ${hasRoutes}`;
    const isNew = ({ href, kind, nofollow }: PageLink) =>
      !nofollow &&
      kind !== 'refresh' &&
      (sitemaps || kind === 'page') &&
      (!isAnchored(href) || this.#dealtWith.add(setting, href));
    const found = links.filter(isNew).flatMap(({ href, kind, anchor }): Found[] => {
      const url = resolve(href, base, charset);
      if (!url || url === parent.url || kind === 'refresh') return [];
      return kind === 'page' && hasUnreadableExtension(url) ? [] : [{ url, kind, anchor }];
    });
    const followed = this.listed(parent, found, now);
    return { ...followed, links: [...moved, ...followed.links] };
  }

  /** For links that are already resolved, such as a sitemap's. One that looks like a trap gets a verdict instead. */
  listed(parent: Link, found: Found[], now: number): Followed {
    const { maxDepth = Infinity, maxAge = Infinity, revisit, limits } = this.job.settings;
    const followed: Followed = { links: [], traps: [], outOfScope: [] };
    if (parent.depth >= maxDepth) return followed;
    const outOfScope = this.job.scopeFrom(parent.seed);
    const isWanted = (link: Found) => {
      if (isOwnListing(parent, link)) return true;
      if (!outOfScope(link.url)) return !namesUnreadableFile(link.url);
      followed.outOfScope.push(link.url);
      return false;
    };
    // A new date is news to a job that revisits, though the link is not.
    const isNews = ({ url, modifiedAt }: Found) =>
      this.#dealtWith.add(this.#roundAndDepthOf(parent), revisit && modifiedAt ? `${url} ${modifiedAt}` : url);
    for (const link of found) {
      if (now - (link.modifiedAt ?? now) > maxAge || !isWanted(link) || !isNews(link)) continue;
      const detail = trapOf(link.url, { maxUrlLength: limits.urlLength });
      const url = link.url.slice(0, limits.urlLength + 1);
      if (detail) followed.traps.push(verdictOf({ job: parent.job, url }, { verdict: 'trap', detail }, now));
      else followed.links.push(childOf(parent, link, now));
    }
    return followed;
  }

  /** A link found on two pages is the same link if they are of one round and, under `maxDepth`, of one depth. */
  #roundAndDepthOf({ round, depth }: Link): string {
    return this.job.settings.maxDepth === undefined ? round : `${round} ${depth}`;
  }

  /** A meta refresh is a redirect: it keeps the depth, and counts a hop. */
  #refresh(parent: Link, url: string | undefined, refuses: (url: string) => string | undefined): Link[] {
    if (!url || url === parent.url || parent.hops >= this.job.settings.limits.redirects) return [];
    return isSeed(parent) || !refuses(url) ? [movedTo({ ...parent, again: again.never }, url, parent.hops + 1)] : [];
  }
}
