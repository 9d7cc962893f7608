import { Attribute, type Attributes } from './attributes.ts';
import type { Element } from './element.ts';
import { tagNamed } from './tags.ts';
import { textAt } from './text.ts';

const ANNOTATING = [Attribute.itemprop, Attribute.itemtype, Attribute.property, Attribute.datetime];
const [TIME, ABBR] = ['time', 'abbr'].map((name) => tagNamed(name).hash);

/** Microformats put a time in the `title` of an `abbr`. */
const holdsTime = ({ tag }: Element) => tag.hash === TIME || tag.hash === ABBR;

const isAnnotated = (attributes: Attributes) => ANNOTATING.some((slot) => attributes.has(slot));

/** What an element's attributes, other than its class and id, say that it is. */
export interface Annotation {
  /** Its `itemprop`, RDFa `property`, or `author` for `rel="author"`. */
  property: string;
  /** The last word of its `itemtype`, such as `Comment`. */
  type: string;
  /** Its value for machines: `content`, `datetime`, or the `title` of a `time` or `abbr`. */
  value: string;
}

/** Gathers what a page says about itself, as written. */
export class Declarations {
  /** Named by `name`, `property`, `http-equiv` or `itemprop`. */
  readonly metaTags: [name: string, content: string][] = [];
  readonly jsonLd: string[] = [];
  /** The contents of the meta tags that speak of the whole page, by name. One with an `itemprop` may speak of a comment. */
  readonly pageTags = new Map<string, string[]>();
  readonly annotations = new Map<Element, Annotation>();
  /** The first `<title>`, and the first link of each relation. */
  readonly marked = new Map<'title' | 'canonical' | 'license', string>();
  language = '';
  scriptCount = 0;
  hasPasswordField = false;
  private readonly bytes: Buffer;
  private jsonLdScript: Element | undefined;
  private title: Element | undefined;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  open(element: Element, attributes: Attributes): void {
    switch (element.tag.name) {
      case 'meta':
        this.addMeta(attributes);
        if (attributes.has(Attribute.itemprop)) this.annotate(element, attributes);
        return;
      case 'html':
        this.language ||= attributes.get(Attribute.lang);
        break;
      case 'title':
        if (element.parent?.tag.name !== 'svg' && element.parent?.tag.name !== '') this.title = element;
        break;
      case 'script':
        if (/ld\+json/i.test(attributes.get(Attribute.type))) this.jsonLdScript = element;
        else this.scriptCount++;
        break;
      case 'input':
        this.hasPasswordField ||= attributes.get(Attribute.type).toLowerCase() === 'password';
        break;
    }
    if (attributes.has(Attribute.rel)) this.addRelation(element, attributes);
    if (holdsTime(element) || (!attributes.isUsual && isAnnotated(attributes))) this.annotate(element, attributes);
  }

  text(start: number, end: number, parent: Element): void {
    if (parent === this.jsonLdScript) this.jsonLd.push(this.bytes.toString('utf8', start, end));
    else if (parent === this.title) this.mark('title', textAt(this.bytes, start, end).trim());
  }

  private addMeta(attributes: Attributes): void {
    const content = attributes.get(Attribute.content);
    for (const slot of [Attribute.name, Attribute.property, Attribute['http-equiv'], Attribute.itemprop]) {
      if (!attributes.has(slot)) continue;
      const name = attributes.get(slot).trim().toLowerCase();
      this.metaTags.push([name, content]);
      if (slot !== Attribute.itemprop && !this.pageTags.get(name)?.push(content)) this.pageTags.set(name, [content]);
    }
  }

  private addRelation(element: Element, attributes: Attributes): void {
    const relation = /\b(?:canonical|license|author)\b/i.exec(attributes.get(Attribute.rel))?.[0].toLowerCase();
    if (relation === 'author') this.annotations.set(element, { property: 'author', type: '', value: '' });
    else if (relation === 'canonical' && element.tag.name === 'link')
      this.mark(relation, attributes.get(Attribute.href));
    // An RSL file holds a site's terms for crawlers, and names no licence of the text.
    else if (relation === 'license' && !/rsl\+xml/i.test(attributes.get(Attribute.type)))
      this.mark(relation, attributes.get(Attribute.href));
  }

  private annotate(element: Element, attributes: Attributes): void {
    const type = attributes.get(Attribute.itemtype);
    this.annotations.set(element, {
      property: attributes.get(Attribute.itemprop) || attributes.get(Attribute.property),
      type: type.slice(type.lastIndexOf('/') + 1),
      value:
        attributes.get(Attribute.content) ||
        attributes.get(Attribute.datetime) ||
        (holdsTime(element) ? attributes.get(Attribute.title) : ''),
    });
  }

  private mark(name: Parameters<Declarations['marked']['get']>[0], value: string): void {
    if (value && !this.marked.has(name)) this.marked.set(name, value);
  }
}
