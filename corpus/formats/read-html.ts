import { nextTurn } from '../../support/turns.ts';
import { blockText } from '../extraction/block-text.ts';
import { mainBlocks } from '../extraction/main-text.ts';
import { toMarkdown } from '../extraction/markdown.ts';
import { metadataOf, webUrl } from '../extraction/metadata.ts';
import { type Block, type Outline, Within } from '../extraction/outline.ts';
import { OutlineBuilder } from '../extraction/outline-builder.ts';
import { summaryOf } from '../extraction/summary.ts';
import { assemble, isOutOfOrder } from './html/assemble.ts';
import { Declarations } from './html/declarations.ts';
import { LinkCollector } from './html/links.ts';
import { type HtmlHandler, parseHtml } from './html/parser.ts';
import { cut, oneLine } from './html/text.ts';
import type { PageLimits, PageSigns } from './page-content.ts';

const MAX_SIGN_LENGTH = 300;

/** The one pass over a page, which feeds links, metadata and text alike. The few pages that are out of order take more. */
export function scanHtml(page: Buffer, limits: PageLimits) {
  const scan = scanAsWritten(page, limits);
  return scan.needsAssembly ? scanAsWritten(assemble(page, limits.maxNesting), limits) : scan;
}

function scanAsWritten(bytes: Buffer, limits: PageLimits) {
  let needsAssembly = false;
  const links = new LinkCollector(bytes, limits.maxLinks);
  const declared = new Declarations(bytes);
  const builder = new OutlineBuilder(bytes);
  const handler: HtmlHandler = {
    open(element, attributes) {
      needsAssembly ||= isOutOfOrder(element, attributes);
      links.open(element, attributes);
      declared.open(element, attributes);
      builder.open(element, attributes);
    },
    close(element) {
      links.close(element);
      builder.close(element);
    },
    text(start, end, parent) {
      links.text(start, end, parent);
      declared.text(start, end, parent);
      builder.text(start, end);
    },
  };
  parseHtml(bytes, handler, limits.maxNesting);
  return { links: links.links, baseHref: links.base, declared, outline: builder.outline, needsAssembly };
}

export async function readHtml(bytes: Buffer, url: string, limits: PageLimits) {
  const { links, baseHref, declared, outline } = scanHtml(bytes, limits);
  const base = webUrl(baseHref, url) ?? url;
  const signs = signsOf(outline, declared);
  await nextTurn();
  const main = mainBlocks(outline, summaryOf(declared));
  await nextTurn();
  const metadata = metadataOf({ url, base, links, declared, outline, main });
  await nextTurn();
  const text = toMarkdown(outline, main);
  return { base, links, metaTags: declared.metaTags, text, signs, ...metadata };
}

function signsOf({ bytes, blocks }: Outline, { hasPasswordField, scriptCount, marked }: Declarations): PageSigns {
  const textOf = (some: Block[]) => cut(some.map((block) => blockText(bytes, block)).join(' '), MAX_SIGN_LENGTH);
  const noscript: Block[] = [];
  let visibleTextBytes = 0;
  for (const block of blocks) {
    if (!(block.box.within & Within.noscript)) visibleTextBytes += block.size;
    else if (noscript.length < 5) noscript.push(block);
  }
  const heading = blocks.find(({ box }) => box.element.tag.name === 'h1');
  return {
    hasPasswordField,
    scriptCount,
    noscriptText: textOf(noscript),
    documentTitle: cut(oneLine(marked.get('title') ?? ''), MAX_SIGN_LENGTH),
    heading: textOf(heading ? [heading] : []),
    visibleTextBytes,
  };
}
