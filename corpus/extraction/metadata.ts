import type { PageContent, PageLink } from '../formats/page-content.ts';
import { Article, textStartOf } from './metadata/article.ts';
import { findAuthors } from './metadata/authors.ts';
import { Page, type ScannedPage, tidyField } from './metadata/page.ts';
import { findPublished } from './metadata/published.ts';
import { findHeadline } from './metadata/title.ts';

export { tidyField };

export type Metadata = Pick<PageContent, 'title' | 'author' | 'publishedAt' | 'canonicalUrl' | 'license'>;

const LICENSE_TAGS = ['license', 'dcterms.license', 'dc.license'];
const CREATIVE_COMMONS = /^(?:https?:)?\/\/(?:www\.)?creativecommons\.org\/(?:licenses|publicdomain)\/\w/;

const isToCreativeCommons = ({ href }: PageLink) => href.includes('creativecommons.org') && CREATIVE_COMMONS.test(href);

/** Reads what a page declares and shows about itself. The headline is found first, as the byline stands near it. */
export function metadataOf(scanned: ScannedPage & { base: string }): Metadata {
  const { base, links, declared } = scanned;
  const page = new Page(scanned);
  const textStart = textStartOf(page);
  const { title, index } = findHeadline(page, textStart);
  const article = new Article(page, index, textStart);
  const licenseLink = declared.marked.get('license') ?? links.findLast(isToCreativeCommons)?.href;
  const [license] = [...page.jsonLd.values('license', 'url'), ...page.tags(...LICENSE_TAGS)];
  return {
    title: tidyField(title),
    author: tidyField(findAuthors(page, article).join(', ')) || null,
    publishedAt: findPublished(page, article),
    canonicalUrl: webUrl(declared.marked.get('canonical'), base),
    license: tidyField(license) || webUrl(licenseLink, base),
  };
}

/** The absolute form of an http or https link, or null for anything else. */
export function webUrl(href: string | undefined, base: string): string | null {
  if (!href) return null;
  try {
    const url = new URL(href, base);
    return url.protocol === 'http:' || url.protocol === 'https:' ? url.href : null;
  } catch {
    return null;
  }
}
