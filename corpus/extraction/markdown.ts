import { HEADING } from '../formats/html/tags.ts';
import { blockMarkdown } from './block-text.ts';
import { countsLines } from './code/gutter.ts';
import { languageOf } from './code/language.ts';
import { fenced, isListing, listingText } from './code/listing.ts';
import { Lists } from './markdown-lists.ts';
import { Tables } from './markdown-tables.ts';
import { ancestorsOf, type Block, type Outline, type Part, Within } from './outline.ts';

/** A line of prose that Markdown would take for a heading or a fence. */
const FALSE_MARK = /^(?=#{1,6} |```+[^`]*$|~~~)/gm;
const COPY_LABEL = /^(?:copy(?: code| to clipboard)?|copied!?|kopieren|copier|copiar|复制(?:代码)?|コピー)$/i;
const MAX_LABEL_BYTES = 30;

/** Writes the kept blocks as light Markdown: headings, lists, quotes, code and tables, with no links or emphasis. */
export function toMarkdown(outline: Outline, kept: Block[]): string {
  const tables = new Tables(outline);
  const lists = new Lists(outline);
  // Joined at the end, since a string that is built with `+=` is slower for all that walk it later.
  const pieces: string[] = [];
  let lastGroup: Part | undefined;
  kept.forEach((block, index) => {
    const row = tables.rowOf(block);
    const item = row ? undefined : lists.placeOf(block);
    const text = row ? row.text : bodyOf(outline.bytes, block, kept[index - 1], kept[index + 1]);
    if (!text) return;
    const group = row?.table ?? item?.outermost;
    if (pieces.length > 0) pieces.push(group && group === lastGroup && (row || item?.isNew) ? '\n' : '\n\n');
    lastGroup = group;
    pieces.push(item ? lists.write(item, text) : text);
  });
  return pieces.join('');
}

function bodyOf(bytes: Buffer, block: Block, previous: Block | undefined, next: Block | undefined): string {
  if (isListing(bytes, block)) {
    const code = listingText(bytes, block);
    return next && areSideBySide(block, next) && countsLines(code) ? '' : fenced(code, languageOf(bytes, block));
  }
  const text = blockMarkdown(bytes, block);
  if (!text) return '';
  const heading = block.box.within & Within.heading && ancestorsOf(block).find(isHeading);
  if (heading) return `${'#'.repeat(Number(heading.element.tag.name[1]))} ${text.replaceAll('\n', ' ')}`;
  if (block.size < MAX_LABEL_BYTES && isToolbar(bytes, text, previous, next)) return '';
  const mayBeMarked = /^[#`~]/.test(text) || text.includes('\n');
  const escaped = mayBeMarked ? text.replace(FALSE_MARK, '\\') : text;
  return block.box.within & Within.quote ? `> ${escaped.replaceAll('\n', '\n> ')}` : escaped;
}

const isHeading = ({ element }: Part) => element.tag.traits & HEADING;
const isPreformatted = (block: Block | undefined): block is Block => ((block?.leaf.within ?? 0) & Within.pre) !== 0;

function areSideBySide(block: Block, next: Block): boolean {
  const rowOf = (some: Block) => ancestorsOf(some).find(({ element }) => element.tag.name === 'tr');
  return (block.box.within & Within.table) !== 0 && isPreformatted(next) && rowOf(block) === rowOf(next);
}

/** Whether a text beside a listing only offers to copy it, or names the language that its fence names. */
function isToolbar(bytes: Buffer, text: string, previous: Block | undefined, next: Block | undefined): boolean {
  if (!isPreformatted(next)) return isPreformatted(previous) && COPY_LABEL.test(text);
  const language = languageOf(bytes, next);
  const rest = text.toLowerCase().startsWith(language) ? text.slice(language.length).trim() : text;
  return rest === '' || COPY_LABEL.test(rest);
}
