/**
 * How a page's links are stored. They are one text with a link on each line, and stay unresolved, since that costs a
 * page far less than a list of URLs. A link that is not to an ordinary page has its kind and a tab before it.
 */
import type { LinkKind } from '../schemas/records/link.ts';
import type { PageLinks } from '../schemas/records/page-links.ts';
import { hostOf } from '../support/hosts.ts';
import { documentId } from './identity.ts';

const MAX_PART_LENGTH = 2 ** 20;
/** A fragment of the page itself, or a scheme such as `mailto:`. */
const LEADS_TO_NO_PAGE = /^\s*(?:#|(?!https?:)[a-z][a-z\d+.-]*:)/i;
/** A URL parser drops these too. */
const BREAKS = /[\t\n\r]/g;

export interface Href {
  /** A `refresh` and the `next` page of an API are as deep as the page that names them. */
  kind: LinkKind | 'refresh' | 'next';
  href: string;
  nofollow?: boolean;
}

export interface LinksOfPage extends Pick<PageLinks, 'job' | 'url' | 'base' | 'charset' | 'fetched_at'> {
  hrefs: Href[];
  outOfScope: string[];
}

/** Joins lines into texts that each fit a record. */
function partsOf(lines: string[]): string[] {
  const text = lines.join('\n');
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const end = text.indexOf('\n', start + MAX_PART_LENGTH);
    parts.push(text.slice(start, end < 0 ? undefined : end));
    start = end < 0 ? text.length : end + 1;
  }
  return parts;
}

/** A page with no links has a record too, which shows that none of its links is unknown. */
export function pageLinksOf({ job, url, base, charset, fetched_at, hrefs, outOfScope }: LinksOfPage): PageLinks[] {
  const lines: string[] = [];
  for (const { kind, href, nofollow } of hrefs) {
    if ((nofollow && kind !== 'refresh') || (href[0] !== '/' && LEADS_TO_NO_PAGE.test(href))) continue;
    const line = href.replace(BREAKS, '');
    lines.push(kind === 'page' ? line : `${kind}\t${line}`);
  }
  const [all, refused] = [partsOf(lines), partsOf(outOfScope)];
  const [id, host] = [documentId(job, url), hostOf(url)];
  return Array.from({ length: Math.max(1, all.length, refused.length) }, (_, part) => {
    return {
      id,
      job,
      url,
      host,
      part,
      base,
      charset,
      hrefs: all[part] ?? '',
      out_of_scope: refused[part] ?? '',
      fetched_at,
    };
  });
}

export function* readHrefs(hrefs: string): Iterable<Href> {
  for (const line of hrefs === '' ? [] : hrefs.split('\n')) {
    const tab = line.indexOf('\t');
    yield { kind: tab < 0 ? 'page' : (line.slice(0, tab) as Href['kind']), href: line.slice(tab + 1) };
  }
}
