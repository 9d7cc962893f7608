import { hash } from 'node:crypto';
import { afterVisit, nextVisit } from '../../frontier/revisits/revisit.ts';
import type { Job } from '../../jobs/job.ts';
import type { Page } from '../../schemas/records/page.ts';
import { isSeed } from '../../urls/links.ts';
import type { Reading } from './parsed-page.ts';

const MAX_VALIDATOR_LENGTH = 500;

const digestOf = (parts: unknown): string => hash('sha256', JSON.stringify(parts), 'base64').slice(0, 12);

/** It is sent back as a header, so it must be fit for one. */
const validator = (value = ''): string => (value.length <= MAX_VALIDATOR_LENGTH && /^[ -~]*$/.test(value) ? value : '');

/**
 * Under `revisit`, adds the link that asks for the page's next visit, and leaves out what the last visit has published
 * already. `entries` gives what the page lists, by which a change to a listing is told.
 */
export function withNextVisit(page: Page, reading: Reading, entries: () => string[], { settings }: Job): Reading {
  const { link, headers, fetched_at } = page;
  if (settings.revisit === undefined && !link.visit) return reading;
  const { draft, verdict: { verdict } = {} } = reading;
  const items = reading.items.flatMap(({ item, failure }) => (failure ? [] : item.fields));
  const said = digestOf([draft?.document.title, draft?.document.content_hash, verdict ? [verdict] : [], items]);
  const listing = (!draft && items.length === 0) || isSeed(link);
  const seen = {
    etag: validator(headers.etag),
    last_modified: validator(headers['last-modified']),
    // An article's links are left out, since its teasers and menus change all the time.
    digest: listing ? said + digestOf(entries()) : said,
    fingerprints: draft?.fingerprints.toString('base64') ?? null,
    listing,
  };
  const watched = { ...link, kind: verdict === 'feed' || verdict === 'sitemap' ? verdict : link.kind };
  const links = [...reading.links, nextVisit(watched, afterVisit(watched, seen, settings, fetched_at))];
  const isUnchanged = link.visit?.digest.startsWith(said);
  return isUnchanged
    ? { isWithheld: reading.isWithheld, items: [], traps: [], links, pageLinks: reading.pageLinks }
    : { ...reading, links };
}
