import type { Element } from '../formats/html/element.ts';
import { textAt } from '../formats/html/text.ts';
import { Mark, SPANS } from './markup/marks.ts';

/** What an element or one of its ancestors is, as bits. */
export const Within = {
  link: 1 << 0,
  nav: 1 << 1,
  aside: 1 << 2,
  footer: 1 << 3,
  header: 1 << 4,
  main: 1 << 5,
  article: 1 << 6,
  form: 1 << 7,
  control: 1 << 8,
  list: 1 << 9,
  table: 1 << 10,
  quote: 1 << 11,
  figure: 1 << 12,
  pre: 1 << 13,
  code: 1 << 14,
  bold: 1 << 15,
  italic: 1 << 16,
  heading: 1 << 17,
  hidden: 1 << 18,
  ariaHidden: 1 << 19,
  dialog: 1 << 20,
  noscript: 1 << 21,
  details: 1 << 22,
  definitions: 1 << 23,
  section: 1 << 24,
  /** A link to a place on the same page. */
  jump: 1 << 25,
  unseen: 1 << 26,
  /** A footnote, or a note or warning set off from the text. */
  note: 1 << 27,
  /** A link to the previous, next or enclosing page. */
  pager: 1 << 28,
  /** A link to the same page in another language or format. */
  alternate: 1 << 29,
} as const;

export const FURNITURE = Within.nav | Within.aside | Within.footer;

/** Spans inside more spans than this are written without their marks. */
const MAX_SPAN_DEPTH = 5;
/** Code in code is code, while a power may have a power. */
const ONCE_ONLY = Mark.code | Mark.deleted | Mark.noteMark;

/** An element, with what extraction needs to know of it. */
export class Part {
  readonly element: Element;
  readonly parent: Part | undefined;
  /** The bits of `Within` that it brings itself, and those together with its ancestors'. */
  own: number;
  within: number;
  /** The same for the bits of `Mark`. */
  readonly marks: number;
  readonly marked: number;
  /** The nearest element, itself included, whose text is written between marks, and how many such it stands in. */
  readonly span: Part | undefined;
  readonly spanDepth: number;
  /** The blocks that start inside it are `firstBlock` up to, but not including, `endBlock`. */
  firstBlock = 0;
  endBlock = 0;
  /** Where its `class`, `id`, `href` and `itemprop` stand in the page. */
  classStart = 0;
  classEnd = 0;
  idStart = 0;
  idEnd = 0;
  hrefStart = 0;
  hrefEnd = 0;
  itempropStart = 0;
  itempropEnd = 0;
  /** A cell's `colspan` and `rowspan`. */
  count = 1;
  rowSpan = 1;
  /** How an ordered list counts, or the `value` of one of its items. */
  numbering: Numbering | undefined = undefined;
  /** The programming language that an attribute names. */
  language = '';
  imageCount = 0;
  fieldCount = 0;

  constructor(element: Element, parent: Part | undefined, own: number, marks: number) {
    this.element = element;
    this.parent = parent;
    this.own = own;
    // A menu that was never closed must not swallow the main text.
    const inherited = own & Within.main ? ~(FURNITURE | Within.header) : ~0;
    const within = own | ((parent?.within ?? 0) & inherited);
    // Footnotes are often written as asides, with a role that says what they really are.
    this.within = own & Within.note ? within & ~Within.aside : within;
    this.marks = marks;
    this.marked = marks | (parent?.marked ?? 0);
    // A `sup` or `code` that was never closed ends with its paragraph.
    const outer = element.box === element && !((parent?.span?.marks ?? 0) & Mark.deleted) ? undefined : parent?.span;
    const depth = outer?.spanDepth ?? 0;
    const isSpan = marks & SPANS && depth < MAX_SPAN_DEPTH && !(marks & (outer?.marks ?? 0) & ONCE_ONLY);
    this.span = isSpan ? this : outer;
    this.spanDepth = isSpan ? depth + 1 : depth;
  }
}

export interface Numbering {
  start: number | undefined;
  isReversed: boolean;
  /** As in `<ol type>`. */
  type: string;
}

/** A stretch of text between two tags. */
export interface Run {
  start: number;
  end: number;
  part: Part;
  /** What the tags before it put between it and the last run. */
  gap: '' | ' ' | '\n';
  /** What it says, where that is not what stands in the page: a formula, or the emoji that an image draws. */
  text: string | undefined;
}

export const runText = (bytes: Buffer, { text, start, end }: Run): string => text ?? textAt(bytes, start, end);

/** A paragraph, heading, list item or cell: the unit that is kept or dropped. */
export class Block {
  /** The block element that holds it. */
  readonly box: Part;
  /** The element that holds its first text. */
  readonly leaf: Part;
  readonly runs: Run[] = [];
  /** Sizes are bytes of UTF-8 without white space, which weighs a Chinese character as about half an English word. */
  size = 0;
  linkSize = 0;
  linkCount = 0;
  hasFormula = false;

  constructor(box: Part, leaf: Part) {
    this.box = box;
    this.leaf = leaf;
  }
}

/** A page's visible text and the elements around it, both in the order of the page. */
export interface Outline {
  bytes: Buffer;
  parts: Part[];
  blocks: Block[];
  /** Those of the parts that are shown as headings. */
  headings: Part[];
}

/** Ancestors further off than this are not looked at. */
const MAX_ANCESTORS = 32;

/** The elements around a block, from the inside out. */
export function ancestorsOf(block: Block): Part[] {
  const parts: Part[] = [];
  for (let part: Part | undefined = block.box; part && parts.length < MAX_ANCESTORS; part = part.parent)
    parts.push(part);
  return parts;
}
