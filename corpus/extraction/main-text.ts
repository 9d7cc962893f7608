import { type Block, type Outline, Within } from './outline.ts';

const FURNITURE = Within.nav | Within.aside | Within.footer | Within.dialog | Within.control | Within.noscript;

/** The blocks that make up a page's main text. */
export function mainBlocks({ blocks }: Outline): Block[] {
  const candidates = blocks.filter(({ leaf, size, linkSize }) => !(leaf.within & FURNITURE) && linkSize < size * 0.7);
  const marked = candidates.filter(({ box }) => box.within & (Within.main | Within.article));
  return marked.length > 0 ? marked : candidates;
}
