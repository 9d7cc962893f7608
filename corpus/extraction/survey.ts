import { type Block, FURNITURE, type Outline, type Part, Within } from './outline.ts';
import { type Region, Regions } from './regions.ts';
import { Sums, Tally } from './sums.ts';
import { Wording } from './wording.ts';
import { hashWords, type Lexicon } from './words.ts';

/** Text beyond a label's length, and outside links, counts as prose. */
const LABEL_BYTES = 30;
const MAX_SUMMARY_WORDS = 60;

/** A block that the model is asked about. */
export interface Candidate {
  /** Its place among all the page's blocks. */
  index: number;
  block: Block;
  wording: Wording;
  box: Region;
  leaf: Region;
  /** How many earlier candidates have the same text. */
  repeats: number;
}

export interface Summary {
  title: string;
  description: string;
}

export const proseOf = (block: Block): number => Math.max(0, block.size - block.linkSize - LABEL_BYTES);

/** Menus are most of a page's blocks and never its text, so they are not worth the model's time. */
function isMenuEntry({ leaf, size, linkSize }: Block): boolean {
  return size === 0 || (linkSize === size && (leaf.within & FURNITURE) !== 0);
}

/** The measures of a whole page that its blocks are compared with. */
export class Survey {
  readonly blocks: Block[];
  readonly lexicon: Lexicon;
  readonly candidates: Candidate[] = [];
  readonly size: Sums;
  readonly linkSize: Sums;
  readonly prose: Sums;
  readonly headings: Sums;
  readonly leaning: Sums;
  readonly titleWords: Set<number>;
  readonly descriptionWords: Set<number>;
  readonly copies = new Tally();
  readonly countByPath = new Tally();
  readonly sizeByPath = new Tally();
  readonly linkSizeByPath = new Tally();
  /** The index of the block that is most likely the page's own title. */
  readonly titleIndex: number;
  /** The element with the most prose close under it. */
  readonly densest: Part | undefined;
  readonly proseInMain: number;
  readonly proseInFurniture: number;
  readonly proseInArticles: number;

  constructor(outline: Outline, summary: Summary, lexicon: Lexicon) {
    const { blocks } = outline;
    this.blocks = blocks;
    this.lexicon = lexicon;
    this.titleWords = vocabularyOf(summary.title);
    this.descriptionWords = vocabularyOf(summary.description);
    this.findCandidates(outline);
    this.size = this.sumBlocks(({ size }) => size);
    this.linkSize = this.sumBlocks(({ linkSize }) => linkSize);
    this.prose = this.sumBlocks(proseOf);
    this.headings = this.sumBlocks(({ box }) => (box.within & Within.heading ? 1 : 0));
    this.leaning = this.sumCandidates(({ wording }) => wording.meanLeaning(lexicon.words));
    this.proseInFurniture = this.proseWithin(FURNITURE);
    this.proseInMain = this.proseWithin(Within.main);
    this.proseInArticles = this.proseWithin(Within.article);
    this.titleIndex = this.findTitle();
    this.densest = this.findDensest();
  }

  /** Sums over all blocks, in which those that are no candidates count as zero. */
  sumCandidates(value: (candidate: Candidate, row: number) => number): Sums {
    let row = 0;
    return new Sums(this.blocks.length, (index) => {
      const candidate = this.candidates[row];
      return candidate?.index === index ? value(candidate, row++) : 0;
    });
  }

  private sumBlocks(value: (block: Block) => number): Sums {
    const values = this.blocks.map(value);
    return new Sums(values.length, (index) => values[index] ?? 0);
  }

  private proseWithin(bit: number): number {
    return this.candidates.reduce((sum, { block }) => (block.box.within & bit ? sum + proseOf(block) : sum), 0);
  }

  private findCandidates(outline: Outline): void {
    const regions = new Regions(outline, this.lexicon.names);
    outline.blocks.forEach((block, index) => {
      if (isMenuEntry(block)) return;
      const wording = new Wording(outline.bytes, block);
      const box = regions.of(block.box);
      const leaf = regions.of(block.leaf);
      this.candidates.push({ index, block, wording, box, leaf, repeats: this.copies.of(wording.fingerprint) });
      this.copies.add(wording.fingerprint, 1);
      this.countByPath.add(box.path, 1);
      this.sizeByPath.add(box.path, block.size);
      this.linkSizeByPath.add(box.path, block.linkSize);
    });
  }

  private findTitle(): number {
    let [bestIndex, bestScore] = [0, 0];
    for (const { index, block, wording } of this.candidates) {
      const rank = block.box.element.tag.name === 'h1' ? 1 : block.box.within & Within.heading ? 0.3 : 0;
      const score = rank + wording.shareIn(this.titleWords) - (block.linkSize > 0 ? 0.3 : 0);
      if (score > bestScore) [bestIndex, bestScore] = [index, score];
    }
    return bestIndex;
  }

  private findDensest(): Part | undefined {
    const scores = new Tally();
    let densest: Part | undefined;
    for (const { block, box } of this.candidates) {
      let region = box.part.endBlock - box.part.firstBlock > 1 ? box : box.outer;
      for (let share = proseOf(block), step = 0; share > 0 && region && step < 3; step++, share /= 2) {
        scores.add(region.part.element.index, share);
        if (!densest || scores.of(region.part.element.index) > scores.of(densest.element.index)) densest = region.part;
        region = region.outer;
      }
    }
    return densest;
  }
}

function vocabularyOf(text: string): Set<number> {
  const bytes = Buffer.from(text);
  const words: number[] = [];
  hashWords(bytes, 0, bytes.length, words, MAX_SUMMARY_WORDS);
  return new Set(words);
}
