import { type PageLink, UnreadablePage } from '../page-content.ts';
import { Attribute, type Attributes } from './attributes.ts';
import type { Element } from './element.ts';
import { BLOCK, UNSEEN } from './tags.ts';
import { cut, oneLine, textAt } from './text.ts';

const MAX_ANCHOR_LENGTH = 100;
const REFRESH = /^\s*([\d.]+)[\s;,]+(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))/is;
const FEED_TYPE = /^\s*application\/(rss|atom|rdf)\+xml/i;
/** A later refresh ends a session or turns to the next story. Its page has not moved. */
const MAX_MOVE_SECONDS = 30;

/** Where a refresh leads, and whether that is a move or only a link. */
export function refreshOf(value: string): Pick<PageLink, 'href' | 'kind'> | undefined {
  const [, seconds = '', ...spellings] = REFRESH.exec(value) ?? [];
  const href = spellings.find(Boolean)?.trim();
  return href ? { href, kind: Number.parseFloat(seconds) > MAX_MOVE_SECONDS ? 'page' : 'refresh' } : undefined;
}

/** Stands among a link's texts for the gap that a block or a line break leaves. */
const GAP = -1;

/** Most links are menu entries that the crawl knows already, so a link's text is read only when it is asked for. */
class WrittenLink implements PageLink {
  readonly href: string;
  readonly kind: PageLink['kind'];
  readonly nofollow: boolean;
  /** Where its texts start and end in the page, by turns. */
  bounds: number[] | undefined = undefined;
  private readonly bytes: Buffer;

  constructor(bytes: Buffer, href: string, kind: PageLink['kind'], nofollow: boolean) {
    this.bytes = bytes;
    this.href = href;
    this.kind = kind;
    this.nofollow = nofollow;
  }

  get anchor(): string {
    const { bytes, bounds = [] } = this;
    let anchor = '';
    for (let at = 0; at < bounds.length && anchor.length < 10 * MAX_ANCHOR_LENGTH; at += 2) {
      const text = bounds[at] === GAP ? ' ' : textAt(bytes, bounds[at] ?? 0, bounds[at + 1] ?? 0);
      anchor += anchor ? text : text.trimStart();
    }
    return cut(oneLine(anchor), MAX_ANCHOR_LENGTH);
  }
}

/** Gathers everything on a page that leads to another. */
export class LinkCollector {
  readonly links: PageLink[] = [];
  /** The first `<base href>`, as written. */
  base: string | undefined;
  private readonly bytes: Buffer;
  private readonly maxLinks: number;
  private anchor: Element | undefined;
  private anchorLink: WrittenLink | undefined;

  constructor(bytes: Buffer, maxLinks: number) {
    this.bytes = bytes;
    this.maxLinks = maxLinks;
  }

  open(element: Element, attributes: Attributes): void {
    switch (element.tag.name) {
      case 'a':
      case 'area':
        if (!attributes.has(Attribute.href)) break;
        this.anchorLink = this.add(attributes.get(Attribute.href), 'page', attributes);
        this.anchor = element;
        break;
      case 'frame':
      case 'iframe':
        if (attributes.has(Attribute.src)) this.add(attributes.get(Attribute.src), 'page', attributes);
        break;
      case 'link':
        this.addRelated(attributes);
        break;
      case 'meta':
        if (attributes.get(Attribute['http-equiv']).trim().toLowerCase() === 'refresh')
          this.addRefresh(element, attributes);
        break;
      case 'base':
        if (attributes.has(Attribute.href)) this.base ??= attributes.get(Attribute.href);
        break;
      default:
        if (element.tag.traits & BLOCK || element.tag.name === 'br') this.anchorLink?.bounds?.push(GAP, GAP);
    }
  }

  close(element: Element): void {
    if (element === this.anchor) this.anchorLink = undefined;
  }

  text(start: number, end: number, parent: Element): void {
    const link = this.anchorLink;
    if (!link || parent.tag.traits & UNSEEN) return;
    if (link.bounds) link.bounds.push(start, end);
    else link.bounds = [start, end];
  }

  private addRelated(attributes: Attributes): void {
    const href = attributes.get(Attribute.href);
    const relations = attributes.get(Attribute.rel).toLowerCase().split(/\s+/);
    if (!href) return;
    if (relations.includes('sitemap')) this.add(href, 'sitemap', attributes);
    else if (relations.includes('next') || relations.includes('prev')) this.add(href, 'page', attributes);
    else if (relations.includes('feed')) this.add(href, 'feed', attributes);
    else if (relations.includes('alternate') && FEED_TYPE.test(attributes.get(Attribute.type))) {
      this.add(href, 'feed', attributes);
    } else if (relations.includes('alternate') && attributes.has(Attribute.hreflang))
      this.add(href, 'page', attributes);
  }

  private addRefresh({ parent }: Element, attributes: Attributes): void {
    const refresh = refreshOf(attributes.get(Attribute.content));
    // In `<noscript>` it sends only browsers without scripts away, often to a page on how to turn them on.
    if (refresh) this.add(refresh.href, parent?.tag.name === 'noscript' ? 'page' : refresh.kind, attributes);
  }

  private add(href: string, kind: PageLink['kind'], attributes: Attributes): WrittenLink {
    const nofollow =
      attributes.has(Attribute.rel) && /(?:^|[\s,])nofollow(?:$|[\s,])/i.test(attributes.get(Attribute.rel));
    const link = new WrittenLink(this.bytes, href, kind, nofollow);
    if (this.links.push(link) > this.maxLinks) {
      throw new UnreadablePage('too-many-links', `the page has more than ${this.maxLinks} links`);
    }
    return link;
  }
}
