import { Parser } from 'htmlparser2';
import { headerLinks } from '../http/link-header.ts';

/** The RSL that a response carries or points to. */
export interface PageRsl {
  /** The licence files that it links to, as written. */
  hrefs: string[];
  /** The documents in its `<script>` elements. */
  inline: string[];
}

const MAX_PER_PAGE = 8;
const XML_SUFFIX = Buffer.from('+xml');
const COMMENT = /<!--[\s\S]*?(?:-->|$)/g;
const START_TAG = /<(?:link|script)\s[^<>]*>/gi;

const isRslType = (type = '') => /^\s*application\/rsl\+xml/i.test(type);
const isRslLink = ({ rel = '', type }: Record<string, string | undefined>) =>
  /\blicense\b/i.test(rel) && isRslType(type);

function tagOf(source: string) {
  let tag = { name: '', attributes: {} as Record<string, string> };
  new Parser({ onopentag: (name, attributes) => (tag = { name, attributes }) }).end(source);
  return tag;
}

/** A search stops at each byte like its first, and a page has far fewer of `+` than of `r`. */
function namesRsl(html: Buffer): boolean {
  for (let at = html.indexOf(XML_SUFFIX); at >= 0; at = html.indexOf(XML_SUFFIX, at + 1))
    if (html.toString('latin1', at - 3, at) === 'rsl') return true;
  return false;
}

/** The crawl stage calls this for every page, so it builds no tree, and reads only tags that name RSL's media type. */
export function rslInPage(html: Buffer | undefined, linkHeader?: string): PageRsl {
  const hrefs = headerLinks(linkHeader).flatMap(({ href, parameters }) => (isRslLink(parameters) ? href : []));
  const inline: string[] = [];
  if (!html || !namesRsl(html)) return { hrefs, inline };

  const source = html.toString().replace(COMMENT, '');
  for (const { 0: tag, index } of source.matchAll(START_TAG)) {
    if (!tag.includes('rsl+xml') || hrefs.length + inline.length >= MAX_PER_PAGE) continue;
    const { name, attributes } = tagOf(tag);
    if (name === 'link' && attributes.href && isRslLink(attributes)) hrefs.push(attributes.href);
    if (name === 'script' && isRslType(attributes.type))
      inline.push(source.slice(index + tag.length).split(/<\/script/i, 1)[0] ?? '');
  }
  return { hrefs, inline };
}
