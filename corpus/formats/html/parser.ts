import { UnreadablePage } from '../page-content.ts';
import { Attributes } from './attributes.ts';
import { Element } from './element.ts';
import {
  BLOCK,
  CLOSES_PARAGRAPH,
  FOREIGN,
  FORMATTING,
  HEADING,
  RAW,
  SCOPE,
  TABLE_PART,
  TAG_COUNT,
  type Tag,
  tagNamed,
  VOID,
} from './tags.ts';
import { type TokenHandler, Tokenizer } from './tokenizer.ts';

/** Receives a page's elements properly nested, however its tags were written. The first is always the body. */
export interface HtmlHandler {
  open(element: Element, attributes: Attributes): void;
  close(element: Element): void;
  text(start: number, end: number, parent: Element): void;
}

/** Sloppy pages leave thousands of tags unclosed and browsers show them, so the limit allows this many for a level. */
const UNCLOSED_TAGS_PER_LEVEL = 32;
/** Bounds the memory that one page can take. */
const MAX_ELEMENTS = 300_000;

const BODY = tagNamed('body');
const PARAGRAPH = tagNamed('p');
const TABLE = tagNamed('table');
const ROW = tagNamed('tr');
const SELECT = tagNamed('select');
const SVG = tagNamed('svg');
const MATH = tagNamed('math');
const DEFINITION_PARTS = ['dd', 'dt'].map(tagNamed);
const ROW_GROUPS = ['tbody', 'thead', 'tfoot'].map(tagNamed);
const LISTS = ['ol', 'ul'].map(tagNamed);
const HEADINGS = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map(tagNamed);

const isRubyPart = ({ name }: Tag) => name === 'rt' || name === 'rb' || name === 'rp';

export function parseHtml(bytes: Buffer, handler: HtmlHandler, maxNesting: number): void {
  const nester = new Nester(bytes, handler, maxNesting * UNCLOSED_TAGS_PER_LEVEL);
  new Tokenizer(bytes, nester).run();
  nester.finish();
}

/**
 * The WHATWG rules for implied and stray end tags, as far as they decide which block a text stands in.
 * Nothing is moved or reopened. Each tag costs constant time, at any depth.
 */
class Nester implements TokenHandler {
  private readonly handler: HtmlHandler;
  private readonly maxDepth: number;
  private readonly noAttributes: Attributes;
  /** The innermost open element of each tag, by the tag's index or, if it has no name, by its hash. */
  private readonly innermost = new Array<Element | undefined>(TAG_COUNT).fill(undefined);
  private readonly innermostUnnamed = new Map<number, Element | undefined>();
  private current = new Element(BODY, undefined, 0);
  private count = 1;
  private foreignCount = 0;

  constructor(bytes: Buffer, handler: HtmlHandler, maxDepth: number) {
    this.handler = handler;
    this.maxDepth = maxDepth;
    this.noAttributes = new Attributes(bytes);
    handler.open(this.current, this.noAttributes);
  }

  startTag(tag: Tag, attributes: Attributes, selfClosing: boolean): boolean {
    if (tag.name === 'head' || tag.name === 'body') return false;
    if (tag.traits & TABLE_PART) {
      if (!this.prepareTableFor(tag)) return false;
    } else if (tag.traits & CLOSES_PARAGRAPH) this.prepareForBlock(tag);
    else if (tag.name === 'a' || tag.name === 'button') this.endTag(tag);
    else if (tag.name === 'input' || tag.name === 'select') this.closeInScope(this.openOne(SELECT));
    else if (isRubyPart(tag) && isRubyPart(this.current.tag)) this.pop();

    this.push(tag, attributes);
    // XHTML writes `<script/>`, which as HTML would swallow the text after it.
    const closesItself = selfClosing && (this.foreignCount > 0 || tag.traits & RAW);
    const isEmpty = tag.traits & VOID || tag.name === 'html' || closesItself;
    if (isEmpty) this.pop();
    return !isEmpty;
  }

  endTag(tag: Tag): void {
    const element = tag.traits & HEADING ? this.innermostOf(HEADINGS) : this.openOne(tag);
    if (element === this.current) this.closeThrough(element);
    else if (tag.name === 'br' || (tag === PARAGRAPH && !this.inScope(element))) {
      this.push(tag, this.noAttributes);
      this.pop();
    } else if (!element) return;
    else if (tag.traits & TABLE_PART || tag === TABLE) {
      if (element.depth >= (this.openOne(TABLE)?.depth ?? 0)) this.closeThrough(element);
    } else if (tag.name === 'template' || tag.traits & FOREIGN) this.closeThrough(element);
    else if (tag.name === 'li' && this.current.itemScopeDepth > element.depth) this.closeItemAround(element);
    else if (tag.name === 'form' && this.current.box !== element) element.overdue = true;
    else if (tag.traits & (BLOCK | SCOPE) || this.current.box.depth < element.depth) this.closeInScope(element);
    else if (tag.name === 'button' || tag === SELECT) this.closeInScope(element);
    else if (tag.traits & FORMATTING && this.inScope(element)) element.overdue = true;
  }

  text(start: number, end: number): void {
    this.handler.text(start, end, this.current);
  }

  finish(): void {
    while (this.current.parent) this.pop();
    this.handler.close(this.current);
  }

  private prepareForBlock(tag: Tag): void {
    if (this.foreignCount > 0) {
      this.closeInScope(this.openOne(SVG));
      this.closeInScope(this.openOne(MATH));
    }
    if (tag.name === 'li' || tag.name === 'dd' || tag.name === 'dt') {
      const item = tag.name === 'li' ? this.openOne(tag) : this.innermostOf(DEFINITION_PARTS);
      if (item?.depth === this.current.itemScopeDepth) this.closeThrough(item);
    }
    if (tag === TABLE) this.closeInScope(this.openOne(TABLE));
    this.closeInScope(this.openOne(PARAGRAPH));
    if (tag.traits & this.current.tag.traits & HEADING) this.pop();
  }

  /** Closes the cell or row before this one. Returns false outside any table, where the tag means nothing. */
  private prepareTableFor(tag: Tag): boolean {
    const table = this.openOne(TABLE);
    if (!table) return false;
    const isCell = tag.name === 'td' || tag.name === 'th';
    const rowDepth = isCell ? (this.openOne(ROW)?.depth ?? 0) : 0;
    const groupDepth = isCell || tag === ROW ? (this.innermostOf(ROW_GROUPS)?.depth ?? 0) : 0;
    const parentDepth = Math.max(table.depth, groupDepth, rowDepth);
    while (this.current.depth > parentDepth) this.pop();
    if (isCell && this.current.tag !== ROW) this.push(ROW, this.noAttributes);
    return true;
  }

  /** `</li>` does not reach out of a list inside the item. */
  private closeItemAround(item: Element): void {
    if ((this.innermostOf(LISTS)?.depth ?? 0) < item.depth) this.closeInScope(item);
  }

  private openOne(tag: Tag): Element | undefined {
    return tag.index > 0 ? this.innermost[tag.index] : this.innermostUnnamed.get(tag.hash);
  }

  private setOpenOne(tag: Tag, element: Element | undefined): void {
    if (tag.index > 0) this.innermost[tag.index] = element;
    else this.innermostUnnamed.set(tag.hash, element);
  }

  private innermostOf(tags: Tag[]): Element | undefined {
    let found: Element | undefined;
    for (const tag of tags) {
      const element = this.openOne(tag);
      if (element && element.depth > (found?.depth ?? 0)) found = element;
    }
    return found;
  }

  private inScope(element: Element | undefined): element is Element {
    return element !== undefined && element.depth >= this.current.scopeDepth;
  }

  private closeInScope(element: Element | undefined): void {
    if (this.inScope(element)) this.closeThrough(element);
  }

  private closeThrough(element: Element): void {
    while (this.current.depth >= element.depth || this.current.overdue) this.pop();
  }

  private push(tag: Tag, attributes: Attributes): void {
    const element = new Element(tag, this.current, this.count++);
    if (element.depth > this.maxDepth) {
      throw new UnreadablePage('nesting-too-deep', `more than ${this.maxDepth} elements are open at once`);
    }
    if (this.count > MAX_ELEMENTS) {
      throw new UnreadablePage('too-many-elements', `the page has more than ${MAX_ELEMENTS} elements`);
    }
    if (!(tag.traits & VOID)) {
      element.outerNamesake = this.openOne(tag);
      this.setOpenOne(tag, element);
    }
    if (tag.traits & FOREIGN) this.foreignCount++;
    this.current = element;
    this.handler.open(element, attributes);
  }

  private pop(): void {
    const element = this.current;
    if (!(element.tag.traits & VOID)) this.setOpenOne(element.tag, element.outerNamesake);
    if (element.tag.traits & FOREIGN) this.foreignCount--;
    this.current = element.parent ?? element;
    this.handler.close(element);
  }
}
