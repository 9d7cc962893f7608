import { Attribute, type Attributes } from '../formats/html/attributes.ts';
import type { Element } from '../formats/html/element.ts';
import { bitsByTag } from '../formats/html/tags.ts';
import { textAt } from '../formats/html/text.ts';
import { BlockCutter } from './block-cutter.ts';
import { DISCLOSING, Disclosures } from './markup/disclosures.ts';
import { Mark } from './markup/marks.ts';
import { partOf } from './markup/parts.ts';
import { cloudflareText, glyphOf } from './markup/replaced-text.ts';
import { FormulaReader } from './math/formula-reader.ts';
import { texOfImage } from './math/images.ts';
import { inDollars } from './math/tex.ts';
import { type Outline, type Part, type Run, Within } from './outline.ts';

const PERMALINK_SIGN = /^\s*(?:[¶#§◆🔗⚓\u200b]|↩\ufe0e?)\s*$/u;
const MAX_SIGN_BYTES = 16;
/** What takes room on a line without being text. */
const OBJECTS = bitsByTag([[1, 'svg input select textarea canvas video audio iframe']]);

/** Makes a page's outline, as its elements go by. */
export class OutlineBuilder {
  readonly outline: Outline;
  private readonly cutter: BlockCutter;
  private readonly disclosures = new Disclosures();
  private current: Part | undefined;
  private formula: FormulaReader | undefined;
  /** The last formula, if no text has come since. */
  private lastFormula: Run | undefined;

  constructor(bytes: Buffer) {
    this.outline = { bytes, parts: [], blocks: [], headings: [] };
    this.cutter = new BlockCutter(this.outline);
  }

  open(element: Element, attributes: Attributes): void {
    const { outline, cutter, current: parent } = this;
    const part = partOf(outline.bytes, element, attributes, parent);
    outline.parts.push(part);
    if (part.own & Within.heading) outline.headings.push(part);
    part.firstBlock = outline.blocks.length;
    this.current = part;
    if (parent && parent.within & Within.unseen) {
      this.formula?.open(element, attributes);
      return;
    }
    if (part.marks & Mark.formula) {
      this.formula = new FormulaReader(part);
      this.formula.open(element, attributes);
    } else if (!(part.within & Within.unseen)) {
      if (part.own & DISCLOSING) this.disclosures.open(part, attributes, cutter.block === undefined);
      cutter.open(part);
      if (element.tag.name === 'img') this.addImage(part, attributes);
      else if (attributes.has(Attribute['data-cfemail'])) this.addProtectedText(part, attributes);
    }
    if (OBJECTS[element.tag.index]) cutter.leaveGap();
  }

  close(element: Element): void {
    const part = this.current;
    if (!part) return;
    this.formula?.close(element);
    if (part === this.formula?.root) {
      part.within &= ~Within.unseen;
      this.addFormula(part, this.formula.finish());
      this.formula = undefined;
    } else if (!(part.within & Within.unseen)) this.cutter.close(part);
    part.endBlock = this.outline.blocks.length;
    this.current = part.parent;
    if (part.parent) {
      part.parent.imageCount += part.imageCount;
      part.parent.fieldCount += part.fieldCount;
    }
  }

  text(start: number, end: number): void {
    const part = this.current;
    const { bytes, blocks } = this.outline;
    if (!part || part.within & Within.unseen) {
      this.formula?.text(textAt(bytes, start, end));
      return;
    }
    let size = 0;
    for (let at = start; at < end; at++) if ((bytes[at] ?? 0) > 32) size++;
    if (size > 0) {
      const isSign = size <= MAX_SIGN_BYTES && part.within & Within.jump && !(part.within & Within.pre);
      if (isSign && PERMALINK_SIGN.test(textAt(bytes, start, end))) return;
      if (this.disclosures.isCurious(part)) this.disclosures.read(part, textAt(bytes, start, end), blocks.length);
      this.lastFormula = undefined;
    }
    this.cutter.addText(part, start, end, size);
  }

  private addImage(image: Part, attributes: Attributes): void {
    // Sphinx puts a displayed formula's image in a paragraph of a `div`.
    const around = [image.parent, image.parent?.parent].find((part) => part && part.marks & Mark.math);
    const tex = texOfImage(attributes, around !== undefined || (image.marks & Mark.math) !== 0);
    const isDisplay = (image.marks & Mark.displayMath) !== 0 || (around && around.element.box === around.element);
    const glyph = tex ? '' : glyphOf(image, attributes);
    if (tex) this.addFormula(image, inDollars(tex, isDisplay === true));
    else if (glyph) this.cutter.addReplacement(image, glyph);
    else this.cutter.leaveGap();
  }

  private addProtectedText(part: Part, attributes: Attributes): void {
    // The link leads nowhere once the script has run.
    if (part.own & Within.link) part.within = part.parent?.within ?? 0;
    this.cutter.addReplacement(part, cloudflareText(attributes));
    part.within |= Within.unseen;
  }

  private addFormula(part: Part, text: string): void {
    const last = this.lastFormula;
    const [name, lastName] = [part.element.tag.name, last?.part.element.tag.name];
    // MathJax 2 draws a formula just before the script that holds it, and an image may stand by for MathML.
    const isCopy = name !== lastName && (name === 'script' || name === 'img' || lastName === 'img');
    if (!text) this.cutter.leaveGap();
    else if (last && isCopy && (name === 'script' || last.text === text || last.part.within & Within.hidden)) {
      last.text = text;
      if (last.part.within & Within.hidden) last.part = part;
      this.lastFormula = undefined;
    } else {
      // Two formulas that touch would read as `$$`.
      if (last) this.cutter.leaveGap();
      this.lastFormula = this.cutter.addReplacement(part, text);
      if (this.cutter.block) this.cutter.block.hasFormula = true;
    }
  }
}
