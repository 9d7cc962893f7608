import { decodeHTMLAttribute } from 'entities/decode';
import { HashIndex, hashOf } from './hash.ts';

/** Most elements have no other attributes than these. */
const USUAL = ['class', 'href', 'id', 'title'] as const;
const NAMES = [
  ...USUAL,
  'accesskey',
  'alt',
  'alttext',
  'aria-controls',
  'aria-expanded',
  'aria-hidden',
  'close',
  'colspan',
  'content',
  'data-c',
  'data-cfemail',
  'data-lang',
  'data-language',
  'data-latex',
  'data-line',
  'data-math',
  'data-mml-node',
  'data-tex',
  'datetime',
  'display',
  'encoding',
  'hidden',
  'hreflang',
  'http-equiv',
  'itemprop',
  'itemtype',
  'lang',
  'linethickness',
  'mathvariant',
  'name',
  'notation',
  'open',
  'property',
  'rel',
  'reversed',
  'role',
  'rowspan',
  'separators',
  'shadowrootmode',
  'slot',
  'src',
  'start',
  'style',
  'transform',
  'type',
  'value',
] as const;

/** The attributes that Weir reads, each as a slot number. The tokenizer steps over all others. */
export const Attribute = Object.fromEntries(NAMES.map((name, slot) => [name, slot])) as Record<
  (typeof NAMES)[number],
  number
>;
const SLOTS = new HashIndex(NAMES.map(hashOf));

/** The attributes of the start tag just read, as places in the page. It is reused for the next tag. */
export class Attributes {
  /** Where the last tag read, of either kind, starts and ends. */
  tagStart = 0;
  tagEnd = 0;
  /** It has only the usual attributes, so there is no need to ask for each of the others. */
  isUsual = true;
  private readonly bytes: Buffer;
  private readonly bounds = new Int32Array(2 * NAMES.length);
  /** A slot is filled if it holds the number of the current tag, so clearing them all is one step. */
  private readonly filledAt = new Int32Array(NAMES.length);
  private tagNumber = 1;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  clear(): void {
    this.tagNumber++;
    this.isUsual = true;
  }

  add(nameHash: number, start: number, end: number): void {
    const slot = SLOTS.placeOf(nameHash);
    if (slot < 0 || this.has(slot)) return;
    this.filledAt[slot] = this.tagNumber;
    if (slot >= USUAL.length) this.isUsual = false;
    this.bounds[2 * slot] = start;
    this.bounds[2 * slot + 1] = end;
  }

  has(slot: number): boolean {
    return this.filledAt[slot] === this.tagNumber;
  }

  startOf(slot: number): number {
    return this.has(slot) ? (this.bounds[2 * slot] ?? 0) : 0;
  }

  endOf(slot: number): number {
    return this.has(slot) ? (this.bounds[2 * slot + 1] ?? 0) : 0;
  }

  /** The value with entities decoded, or '' if there is none. It is a copy, so it does not keep the page alive. */
  get(slot: number): string {
    return this.has(slot) ? this.decoded(slot) : '';
  }

  private decoded(slot: number): string {
    const value = this.bytes.toString(undefined, this.startOf(slot), this.endOf(slot));
    return value.includes('&') ? decodeHTMLAttribute(value) : value;
  }
}
