import type { Annotation, Declarations } from '../../formats/html/declarations.ts';
import { cut, oneLine, textAt } from '../../formats/html/text.ts';
import type { PageLink } from '../../formats/page-content.ts';
import type { Block, Outline, Part, Run } from '../outline.ts';
import { JsonLd } from './json-ld.ts';

const MAX_FIELD_LENGTH = 500;
const MAX_TAGS_OF_A_NAME = 50;
const MAX_LABEL_BYTES = 300;
/** A link to the home page, among the first links of a page, is its logo. */
const MAX_HEADER_LINKS = 20;
const HOME_PAGE = /^(?:\/|https?:\/\/[^/?#]+\/?)$/;

export const tidyField = (text = ''): string => cut(oneLine(text), MAX_FIELD_LENGTH);

/** A text without case, spaces and punctuation, by which two spellings of a title or a name are compared. */
export const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

export interface ScannedPage {
  url: string;
  links: PageLink[];
  declared: Declarations;
  outline: Outline;
  /** The blocks of its main text. */
  main: Block[];
}

/** What the readers of title, authors and date can ask of a page. */
export class Page {
  readonly declared: Declarations;
  readonly outline: Outline;
  readonly main: Block[];
  readonly jsonLd: JsonLd;
  /** The addresses that it gives for itself, and the one that it came from. */
  readonly urls: URL[];
  /** What the site is called, each by its letters alone. */
  readonly siteNames: Set<string>;
  private readonly labels = new Map<Part, string>();

  constructor({ url, links, declared, outline, main }: ScannedPage) {
    this.declared = declared;
    this.outline = outline;
    this.main = main;
    this.jsonLd = new JsonLd(declared.jsonLd);
    const addresses = [declared.marked.get('canonical'), this.tags('og:url')[0], url];
    this.urls = addresses.flatMap((address) => (address && URL.parse(address, url)) || []);
    const hosts = this.urls.map(({ hostname }) => hostname.replace(/^www\./, ''));
    const homeLinks = links.slice(0, MAX_HEADER_LINKS).filter(({ href }) => HOME_PAGE.test(href));
    const names = [
      ...this.tags('og:site_name', 'application-name'),
      ...this.jsonLd.siteNames(),
      ...homeLinks.map(({ anchor }) => anchor).filter(Boolean),
    ];
    this.siteNames = new Set([...names, ...hosts, ...hosts.map((host) => host.replace(/\..*/, ''))].map(lettersOf));
  }

  /** The contents of the meta tags of these names, in the order of the names. */
  tags(...names: string[]): string[] {
    const contents: string[] = [];
    for (const name of names) {
      const written = this.declared.pageTags.get(name);
      if (written) contents.push(...written.slice(0, MAX_TAGS_OF_A_NAME).map(tidyField).filter(Boolean));
    }
    return contents;
  }

  isSiteName(text: string): boolean {
    return this.siteNames.has(lettersOf(text));
  }

  annotationOf({ element }: Part): Annotation | undefined {
    return this.declared.annotations.get(element);
  }

  /** All that an element's attributes call it, in lower case: its class, id, property and type. */
  labelOf(part: Part): string {
    let label = this.labels.get(part);
    if (label === undefined) {
      const read = (start: number, end: number) =>
        end > start ? this.outline.bytes.toString('latin1', start, Math.min(end, start + MAX_LABEL_BYTES)) : '';
      const { property = '', type = '' } = this.annotationOf(part) ?? {};
      const names = `${read(part.classStart, part.classEnd)} ${read(part.idStart, part.idEnd)}`;
      label = `${names} ${cut(`${property} ${type}`, MAX_LABEL_BYTES)}`.toLowerCase();
      this.labels.set(part, label);
    }
    return label;
  }

  /** Plain text, with no Markdown. `between` goes where one element's text meets another's. */
  textOf(runs: Run[], between = ''): string {
    return tidyField(
      runs.map(({ gap, start, end }) => (gap || between) + textAt(this.outline.bytes, start, end)).join(''),
    );
  }
}
