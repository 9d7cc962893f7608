/**
 * A quick look at a page's markup, to tell whether its own text is there. Menus, sidebars and banners do not count.
 * It runs on the crawl's main thread, so it stops as soon as it has seen enough, as it soon does on an ordinary article.
 */
import { crc32 } from 'node:zlib';
import { Attribute, type Attributes } from '../../corpus/formats/html/attributes.ts';
import type { Element } from '../../corpus/formats/html/element.ts';
import { type HtmlHandler, parseHtml } from '../../corpus/formats/html/parser.ts';
import { HEADING, UNSEEN } from '../../corpus/formats/html/tags.ts';
import { UnreadablePage } from '../../corpus/formats/page-content.ts';

/** Sizes are in bytes, without white space. */
const AMPLE_IN_CONTAINER = 600;
const AMPLE_ANYWHERE = 3000;
const LONGER_THAN_ANY_SIDEBAR = 10_000;
/** A box with no more than this is empty, or says only "Loading…". */
export const PLACEHOLDER_BYTES = 40;
const MAX_NESTING = 512;

const FRAME_TAGS = new Set(['nav', 'aside', 'header', 'footer', 'dialog']);
const FRAME_NAMES =
  /(?:^| )(?:[a-z]+-)?(?<!(?:has|with|no)-)(?:side-?bar|footer|navigation|complementary)(?: |$)|cookie-|consent/i;
/** Where frameworks mount an application. Widgets have roots too, such as `fb-root`, so few of those count. */
const MOUNT_IDS =
  /^(?:_*(?:app|root|next|nuxt|gatsby|svelte|docusaurus|ember)|\w+[-_]app|(?:app|react|page|main)[-_]?root)$/i;
/** Where themes put a page's text. */
const BODY_IDS = /^(?:main|content|article|post|story|view|outlet|page)$/i;
const BODY_NAMES = /(?:^| )(?:main|page|post|article|entry|story|markdown)[-_]*(?:body|content|text)(?: |$)/i;
const LOADING = /^\s*(?:loading|please wait|lädt|wird geladen|chargement|cargando|загрузка|加载中|読み込み中)/i;
const ASKS_FOR_SCRIPTS = /javascript/i;
const NOTICE_BYTES = 300;

export interface Survey {
  /** The page surely has text of its own. The other figures then cover only the part before that was clear. */
  isAmple: boolean;
  /** Running text outside links, headings and the page's frame. */
  ownText: number;
  /** A checksum of that text. */
  ownDigest: number;
  links: number;
  ownLinks: number;
  hasHashRoutes: boolean;
  /** Where the content of the first empty container begins, such as that of `<main>` or `<div id="app">`. */
  emptyContainerAt?: number;
  /** Any empty box that a script could find by its id or its tag. */
  hasEmptyBox: boolean;
  /** The same, or one that has only a class, as most pages have somewhere. */
  hasEmptyBlock: boolean;
  /** An `<h1>` outside the page's frame. */
  hasHeadline: boolean;
  /** It has a short notice that speaks of JavaScript. */
  asksForScripts: boolean;
  metaTags: [name: string, content: string][];
}

interface Box {
  element: Element;
  /** It may be meant for the page's text. */
  isContainer: boolean;
  /** It surely is, so that no amount of text beside it makes up for its being empty. */
  isMain: boolean;
  /** It has an id or a tag of its own. */
  isNamed: boolean;
  contentAt: number;
  /** The survey's figures when it opened. */
  ownText: number;
  links: number;
}

const AMPLE = Symbol('ample');

class Surveyor implements HtmlHandler {
  readonly survey: Survey = {
    isAmple: false,
    ownText: 0,
    ownDigest: 0,
    links: 0,
    ownLinks: 0,
    hasHashRoutes: false,
    hasEmptyBox: false,
    hasEmptyBlock: false,
    hasHeadline: false,
    asksForScripts: false,
    metaTags: [],
  };
  readonly #bytes: Buffer;
  readonly #stopsEarly: boolean;
  readonly #boxes: Box[] = [];
  /** The outermost open element of the page's frame, and the same for one whose text is not running text. */
  #frame?: Element;
  #mute?: Element;
  #article?: Box;
  #hasEmptyMain = false;

  constructor(bytes: Buffer, stopsEarly: boolean) {
    this.#bytes = bytes;
    this.#stopsEarly = stopsEarly;
  }

  open(element: Element, attributes: Attributes): void {
    const { name, traits } = element.tag;
    if (name === 'a' && attributes.has(Attribute.href)) this.#link(element, attributes);
    else if (name === 'meta') this.#meta(attributes);
    else if (this.#frame || this.#mute) return;
    else if (traits & (UNSEEN | HEADING) || name === 'noscript' || name === 'button') {
      this.#mute = element;
      this.survey.hasHeadline ||= name === 'h1';
    } else if (FRAME_TAGS.has(name)) this.#frame = element;
    else if (name === 'div' || name === 'section' || name === 'main' || name === 'article' || name === '')
      this.#box(element, attributes);
  }

  close(element: Element): void {
    if (element === this.#frame) this.#frame = undefined;
    else if (element === this.#mute) this.#mute = undefined;
    const box = this.#boxes.at(-1);
    if (box?.element !== element) return;
    this.#boxes.pop();
    if (box === this.#article) this.#article = undefined;
    const { survey } = this;
    if (survey.ownText - box.ownText > PLACEHOLDER_BYTES || survey.ownLinks > box.links) return;
    survey.hasEmptyBlock = true;
    survey.hasEmptyBox ||= box.isNamed || box.isContainer;
    if (box.isContainer) survey.emptyContainerAt ??= box.contentAt;
    this.#hasEmptyMain ||= box.isMain;
  }

  /** A long text outside any container may be the site's own, so only the whole page shows whether it is enough. */
  end(): void {
    const { survey } = this;
    const isDeadEnd = survey.hasEmptyBox && survey.links === 0;
    survey.isAmple ||= survey.ownText >= AMPLE_ANYWHERE && !this.#hasEmptyMain && !isDeadEnd;
  }

  text(start: number, end: number): void {
    const { survey } = this;
    const isNotice = this.#mute ? this.#mute.tag.name === 'noscript' : survey.ownText < NOTICE_BYTES;
    if (isNotice && end - start < NOTICE_BYTES)
      survey.asksForScripts ||= ASKS_FOR_SCRIPTS.test(this.#bytes.toString('latin1', start, end));
    if (this.#frame || this.#mute) return;
    let size = 0;
    for (let at = start; at < end; at++) if ((this.#bytes[at] as number) > 32) size++;
    if (size === 0) return;
    const box = this.#boxes.at(-1);
    if (box && size <= PLACEHOLDER_BYTES && LOADING.test(this.#bytes.toString('utf8', start, end)))
      box.isContainer = true;
    survey.ownText += size;
    survey.ownDigest = crc32(this.#bytes.subarray(start, end), survey.ownDigest);
    const inArticle = survey.ownText - (this.#article?.ownText ?? Infinity);
    survey.isAmple ||= inArticle >= AMPLE_IN_CONTAINER && !this.#hasEmptyMain;
    survey.isAmple ||= survey.ownText >= LONGER_THAN_ANY_SIDEBAR;
    if (survey.isAmple && this.#stopsEarly) throw AMPLE;
  }

  #link(element: Element, attributes: Attributes): void {
    const { survey } = this;
    const start = attributes.startOf(Attribute.href);
    if (this.#bytes[start] === 0x23) {
      const isRoute = /^#!?\/./.test(attributes.get(Attribute.href));
      survey.hasHashRoutes ||= isRoute;
      if (!isRoute) return;
    }
    survey.links++;
    if (this.#frame) return;
    survey.ownLinks++;
    this.#mute ??= element;
  }

  #meta(attributes: Attributes): void {
    const name = attributes.get(Attribute.name).trim().toLowerCase();
    if (name) this.survey.metaTags.push([name, attributes.get(Attribute.content)]);
  }

  #box(element: Element, attributes: Attributes): void {
    const { name } = element.tag;
    const id = attributes.get(Attribute.id);
    const role = attributes.get(Attribute.role);
    const classes = attributes.get(Attribute.class);
    const names = `${id} ${role} ${classes}`;
    const isArticle = name === 'article' || name === 'main' || role === 'main';
    if (!isArticle && FRAME_NAMES.test(names)) {
      this.#frame = element;
      return;
    }
    const isMain = name === 'main' || role === 'main' || MOUNT_IDS.test(id);
    const isContainer = isMain || isArticle || BODY_IDS.test(id) || BODY_NAMES.test(names);
    const isNamed = id !== '' || name === '';
    if (!isContainer && !isNamed && !classes) return;
    const { ownText, ownLinks: links } = this.survey;
    const box = { element, isContainer, isMain, isNamed, contentAt: attributes.tagEnd, ownText, links };
    this.#boxes.push(box);
    if (isArticle) this.#article ??= box;
  }
}

/** Undefined for markup that is past the parser's limits. With `whole`, it reads on though the text is ample. */
export function surveyOf(html: Buffer, { whole = false } = {}): Survey | undefined {
  const surveyor = new Surveyor(html, !whole);
  try {
    parseHtml(html, surveyor, MAX_NESTING);
  } catch (error) {
    if (error instanceof UnreadablePage) return undefined;
    if (error !== AMPLE) throw error;
  }
  surveyor.end();
  return surveyor.survey;
}

const LEAST_NEW_TEXT = 100;
const LEAST_NEW_LINKS = 3;

/** Whether scripts gave a page something worth having: text, or a way further into the site. Both surveys are whole. */
export const hasGained = (before: Survey, after: Survey): boolean =>
  after.ownText >= before.ownText + LEAST_NEW_TEXT ||
  after.links >= (before.links === 0 ? 1 : before.links + LEAST_NEW_LINKS);
