import { hash } from 'node:crypto';
import { unpackBody } from '../../corpus/page-body.ts';
import { type PageContent, UnreadablePage } from '../../corpus/page-content.ts';
import { readPage } from '../../corpus/read-page.ts';
import { documentId } from '../../frontier/identity.ts';
import { movedTo } from '../../frontier/links.ts';
import { normalizeUrl } from '../../frontier/url.ts';
import type { Document } from '../../schemas/records/document.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Page } from '../../schemas/records/page.ts';
import { type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { messageOf } from '../../support/errors.ts';
import { hostOf } from '../../support/hosts.ts';
import { pageDirectives } from '../../web/opt-outs.ts';
import { readListing, sniffListing } from '../../web/sitemaps.ts';
import { failedUrl, type Ruling, verdictOn } from '../reports.ts';
import type { LinkFinder } from './link-finder.ts';

const publishable = (links: Link[]): Write[] => links.map((link) => write(topics.links, link));

const rule = ({ link, url, fetch_id }: Page, ruling: Ruling, now: number): Write =>
  verdictOn({ job: link.job, url, fetchId: fetch_id }, ruling, now);

/** All that follows from one page. A page that cannot be read gives a dead letter. */
export async function parsePage(fetched: Page, finder: LinkFinder, now: number): Promise<Write[]> {
  const page = { ...fetched, link: movedTo(fetched.link, fetched.url, fetched.link.hops) };
  try {
    const body = unpackBody(page.body);
    const isListing = sniffListing(body, page.headers['content-type'] ?? '', page.link.kind !== 'page');
    return await (isListing ? parseListing : parseContent)(page, body, finder, now);
  } catch (error) {
    const reason = error instanceof UnreadablePage ? error.reason : 'parse-error';
    return failedUrl(page.link, { stage: 'parse', reason, detail: messageOf(error) }, now);
  }
}

async function parseListing(page: Page, body: Buffer, finder: LinkFinder, now: number): Promise<Write[]> {
  const { sitemapSize, sitemapEntries } = finder.job.settings.limits;
  const { kind, entries, truncated } = await readListing(body, page.url, {
    maxBytes: sitemapSize,
    maxEntries: sitemapEntries,
  });
  const found = entries.flatMap(({ url: href, kind, modifiedAt, title }) => {
    const url = normalizeUrl(href);
    return url ? [{ url, kind, modifiedAt, anchor: title }] : [];
  });
  const detail = truncated ? 'cut off at limits.sitemapSize or limits.sitemapEntries' : '';
  return [
    ...publishable(finder.listed(page.link, found, now)),
    rule(page, { verdict: kind, value: entries.length, detail }, now),
  ];
}

async function parseContent(page: Page, body: Buffer, finder: LinkFinder, now: number): Promise<Write[]> {
  const { link, url, headers } = page;
  const { limits, userAgent, purpose, filter } = finder.job.settings;
  const source = { url, contentType: headers['content-type'] ?? '', body };
  const content = await readPage(source, { maxNesting: limits.nesting, maxLinks: limits.links });
  const { follow, withheld } = pageDirectives({
    headers,
    metaTags: content.metaTags,
    userAgent,
    purpose,
    siteOptOut: page.site_opt_out,
    siteReserved: page.site_reserved,
  });

  const decide = (): Write => {
    if (withheld) return rule(page, { verdict: withheld.rule, detail: withheld.detail }, now);
    if (content.text === '') return rule(page, { verdict: 'no-text' }, now);
    const document = documentOf(page, content);
    const fingerprints = Buffer.from(filter === 'none' ? '' : document.content_hash.slice(0, 16), 'hex');
    return write(topics.documents, { fetch_id: page.fetch_id, link, document, fingerprints });
  };
  // Links come last: the finder gives each only once, so nothing may fail after it.
  return [decide(), ...publishable(follow ? finder.onPage(link, content, now) : [])];
}

const documentOf = ({ link, url, fetched_at }: Page, content: PageContent): Document => ({
  id: documentId(link.job, url),
  job: link.job,
  url,
  host: hostOf(url),
  title: content.title,
  text: content.text,
  language: content.language,
  language_score: content.languageScore,
  word_count: content.wordCount,
  author: content.author,
  published_at: content.publishedAt,
  canonical_url: content.canonicalUrl,
  license: content.license,
  format: content.format,
  seed: link.seed,
  depth: link.depth,
  fetched_at: new Date(fetched_at).toISOString(),
  content_hash: hash('sha256', content.text),
  metadata: link.metadata,
});
