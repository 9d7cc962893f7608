// A page declares its title several times, often with the site's name or reworded for search engines, and shows it once,
// as a heading. The title is the heading that agrees best with the declarations, or else a declaration cut to its headline.
import { FURNITURE, type Part, Within } from '../outline.ts';
import { lettersOf, type Page, tidyField } from './page.ts';

export interface Headline {
  title: string;
  /** The index of the block that shows it, if one does. */
  index: number | undefined;
}

interface Heading {
  part: Part;
  text: string;
  letters: string;
  index: number;
}

const TITLE_TAGS = ['citation_title', 'og:title', 'twitter:title', 'dc.title', 'dcterms.title'];
const SEPARATOR =
  /( [-–—|·•»«›‹/~:*‣⋆★]{1,3} | ?[|｜] ?|(?<=[\p{sc=Han}！？”）])(?:_|--?|—{1,2})(?=\S)|_(?=\p{sc=Han}))/u;
const HEADLINE_LABEL = /headline|(?:entry|post|article|page|story|news)[-_]{0,2}(?:title|heading)|\bp-name/;
const SITE_LABEL = /logo|brand|masthead|(?:site|blog)[-_]{0,2}(?:title|name|description)/;
const MAX_HEADINGS = 60;
const MAX_HEADING_BYTES = 400;
/** How far above the first paragraph of the main text a headline usually stands, in blocks. */
const NEAR_BLOCKS = 30;
const MIN_SCORE = 1;

export function findHeadline(page: Page, textStart: number): Headline {
  const written = [...page.tags(...TITLE_TAGS), ...page.jsonLd.values('headline'), page.declared.marked.get('title')];
  const declarations = [...new Set(written.slice(-8).map((title) => tidyField(title)))].filter(Boolean);
  const headings = headingsOf(page, textStart);
  const logos = headings.filter(({ part }) => isLogo(page, part)).map(({ letters }) => letters);
  const isSiteName = (letters: string) => page.siteNames.has(letters) || logos.includes(letters);
  const titles = declarations.map((title) => withoutSiteName(title, isSiteName)).filter(Boolean);
  const pairs = [...new Set(titles.map(lettersOf))].map(letterPairs);
  const longestPiece = (title: string) => title.split(SEPARATOR).reduce((a, b) => (b.length > a.length ? b : a));
  const pieces = new Set([...titles, ...titles.map(longestPiece)].map(lettersOf));

  // Where headings repeat both ends of "Quick start - Weir manual", the second is the site's.
  const ends = (declarations.at(-1) ?? '').split(SEPARATOR).map(lettersOf);
  const opensTitle = ({ letters, index }: Heading) =>
    letters === ends[0] && !isSiteName(letters) && Math.abs(index - textStart) < 5;
  const trailingName = ends.length > 1 && headings.some(opensTitle) ? ends.at(-1) : undefined;
  const opening = headings.findLast(({ index }) => index <= textStart);

  let [best, bestScore]: [Heading | undefined, number] = [undefined, MIN_SCORE];
  for (const heading of headings) {
    const { part, letters, index } = heading;
    if (isSiteName(letters) || (letters === trailingName && index < textStart - 5)) continue;
    const own = letterPairs(letters);
    const agreement = Math.max(0, ...pairs.map((declared) => similarity(own, declared)));
    const score =
      (agreement > 0.3 ? 1.5 * agreement : 0) +
      (pieces.has(letters) ? 0.3 : 0) +
      (part.element.tag.name === 'h1' ? 0.8 : 0) +
      (HEADLINE_LABEL.test(page.labelOf(part)) ? 0.2 : 0) +
      (index <= textStart + 1 && index > textStart - NEAR_BLOCKS ? 0.3 : 0) +
      (titles.length === 0 && heading === opening ? 0.8 : 0) -
      (part.within & (FURNITURE | Within.dialog | Within.hidden | Within.noscript) ? 0.4 : 0) -
      (agreement < 0.9 && heading !== opening && page.outline.blocks[index]?.linkSize ? 0.4 : 0);
    if (score > bestScore) [best, bestScore] = [heading, score];
  }
  if (best) return { title: withoutKicker(page, best, pieces), index: best.index };
  const title = titles[0] ?? declarations[0] ?? headings.find(({ part }) => part.element.tag.name === 'h1')?.text ?? '';
  const index = blockSaying(page, title);
  return (index === undefined && shownAfterLabel(page, title)) || { title, index };
}

/** Doxygen and others declare "Project: Headline", and show the headline in an element that is only called a title. */
function shownAfterLabel(page: Page, declared: string): Headline | undefined {
  const title = /^[^:]{1,40}: (.+)/.exec(declared)?.[1];
  const index = title ? blockSaying(page, title) : undefined;
  const box = page.outline.blocks[index ?? -1]?.box;
  return title && box && page.labelOf(box).includes('title') ? { title, index } : undefined;
}

function headingsOf(page: Page, textStart: number): Heading[] {
  const { blocks } = page.outline;
  const headings: Heading[] = [];
  for (const part of page.outline.headings) {
    if (part.endBlock - part.firstBlock > 4) continue;
    const isTop = part.element.tag.name === 'h1';
    const isNearText = part.firstBlock > textStart - 2 * NEAR_BLOCKS && part.firstBlock < textStart + NEAR_BLOCKS / 2;
    if (!(isTop || isNearText) || headings.length >= (isTop ? 2 : 1) * MAX_HEADINGS) continue;
    const own = blocks.slice(part.firstBlock, part.endBlock).filter(({ size }) => size <= MAX_HEADING_BYTES);
    const text = own.map(({ runs }) => page.textOf(runs)).join(' ');
    const letters = lettersOf(text);
    if (letters) headings.push({ part, text, letters, index: part.firstBlock });
  }
  return headings;
}

function isLogo(page: Page, part: Part): boolean {
  return SITE_LABEL.test(page.labelOf(part)) && !HEADLINE_LABEL.test(page.labelOf(part));
}

/** Sites put their name, and often a section, before or after the headline. */
function withoutSiteName(title: string, isSiteName: (letters: string) => boolean): string {
  if (isSiteName(lettersOf(title))) return '';
  // The pieces are at the even places, and the separators between them.
  let pieces = title.split(SEPARATOR);
  const site = pieces.findIndex((piece, place) => place % 2 === 0 && isSiteName(lettersOf(piece)));
  if (site >= 0) pieces = site === 0 ? pieces.slice(2) : pieces.slice(0, site - 1);
  const isLabel = (piece = '', separator = '') =>
    piece.length < pieces.join('').length / 2 && (/[^-–—:/ ]/.test(separator) || (site < 0 && looksLikeName(piece)));
  while (pieces.length > 1 && isLabel(pieces.at(-1), pieces.at(-2))) pieces = pieces.slice(0, -2);
  const isWhole = pieces.join('') === title;
  while (isWhole && pieces.length > 1 && /[|｜»›]/.test(pieces[1] ?? '') && isLabel(pieces[0], pieces[1]))
    pieces = pieces.slice(2);
  return pieces.join('').trim();
}

const looksLikeName = (text: string) => text.split(' ').length <= 4 && !/ \p{Ll}{4}|\d$|[?!]/u.test(text);

/** A heading may also hold a topic line or a badge, in an element of its own, which the declared title leaves out. */
function withoutKicker(page: Page, { part, text }: Heading, declared: Set<string>): string {
  const runs = page.outline.blocks.slice(part.firstBlock, part.endBlock).flatMap((block) => block.runs);
  const pieces = runs.map((run) => page.textOf([run]));
  return pieces.find((piece) => piece.length > text.length * 0.4 && declared.has(lettersOf(piece))) ?? text;
}

/** Finds a headline that is not marked as a heading. */
function blockSaying(page: Page, title: string): number | undefined {
  const size = Buffer.byteLength(title.replaceAll(' ', ''));
  const letters = lettersOf(title);
  const index = page.outline.blocks.findIndex(
    (block) =>
      Math.abs(block.size - size) < 8 &&
      !(block.box.within & FURNITURE) &&
      lettersOf(page.textOf(block.runs)) === letters,
  );
  return index < 0 ? undefined : index;
}

/** Pairs of neighbouring letters compare texts in any script, with or without spaces. */
function letterPairs(letters: string): Set<number> {
  const pairs = new Set<number>();
  for (let at = 1; at < letters.length; at++) pairs.add((letters.charCodeAt(at - 1) << 14) ^ letters.charCodeAt(at));
  return pairs;
}

/** Dice's coefficient, from 0 to 1. */
function similarity(some: Set<number>, others: Set<number>): number {
  let shared = 0;
  for (const pair of some) if (others.has(pair)) shared++;
  return (2 * shared) / (some.size + others.size || 1);
}
