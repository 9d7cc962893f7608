import type { Job } from '../jobs/job.ts';
import type { Link } from '../schemas/records/link.ts';
import { hostOf, originOf } from '../support/hosts.ts';
import type { Robots } from '../web/rules/robots.ts';

/** Whether the job takes in the whole of the link's site, and its listings with it. */
export function isCrawledWhole({ url, seed }: Link, job: Job): boolean {
  const { sitemaps, maxDepth, scope } = job.settings;
  if (!sitemaps || maxDepth !== undefined) return false;
  // With no bound on the scope, most hosts are only passed through.
  return (scope !== 'any' || hostOf(url) === hostOf(seed)) && !job.scopeFrom(seed)(`${originOf(url)}/`);
}

/** A seed other than a home page may be one of a list of single pages, until a link within its site shows otherwise. */
export const suggestsWholeSite = ({ kind, url, depth }: Link): boolean =>
  kind === 'page' && (depth > 0 || url === `${originOf(url)}/`);

/** The listings that a site may have without naming them. */
export const guessedListingsOf = (origin: string, robots: Robots): string[] =>
  (robots.sitemaps.length > 0 ? ['/llms.txt'] : ['/sitemap.xml', '/llms.txt'])
    .map((path) => origin + path)
    .filter((url) => robots.allows(url));
