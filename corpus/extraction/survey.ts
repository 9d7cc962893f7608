import { type Candidate, findCandidates, proseOf } from './candidates.ts';
import { findDensest, findLead, findStory, findTitle } from './landmarks.ts';
import { type Block, FURNITURE, type Outline, type Part, Within } from './outline.ts';
import { type Region, Regions } from './regions.ts';
import type { Summary } from './summary.ts';
import { Sums, Tally } from './sums.ts';
import { type Lexicon, pairsOf, wordsOf } from './words.ts';

const MAX_SUMMARY_WORDS = 60;
const MAX_EXCERPT_WORDS = 2000;
/** In a longer block, a stock phrase or a price is just part of a sentence. */
const MAX_CUE_BYTES = 120;
const MAX_PRICE_BYTES = 60;
/** A shorter block matches an excerpt by chance. */
const MIN_QUOTED_BYTES = 25;

/** The measures of a whole page that its blocks are compared with. */
export class Survey {
  readonly bytes: Buffer;
  readonly blocks: Block[];
  readonly summary: Summary;
  readonly candidates: Candidate[];
  /** The regions of the candidates and their ancestors, each after its parent. */
  readonly regions: Region[];
  /** How many regions of several blocks are built alike, as teasers, products and comments are. */
  readonly groupsByPath = new Tally();
  readonly titleWords: Set<number>;
  readonly descriptionWords: Set<number>;

  readonly size: Sums;
  readonly linkSize: Sums;
  readonly prose: Sums;
  readonly headings: Sums;
  readonly leaning: Sums;
  readonly cues: Sums;
  readonly prices: Sums;
  readonly sentences: Sums;
  /** The bytes of the blocks that the page's description or its JSON-LD repeats. */
  readonly quoted: Sums;
  readonly proseInMain: number;
  readonly proseInFurniture: number;
  readonly proseInArticles: number;

  readonly titleIndex: number;
  readonly leadIndex: number | undefined;
  readonly story: Part | undefined;
  readonly densest: Part | undefined;

  constructor(outline: Outline, summary: Summary, lexicon: Lexicon) {
    const regions = new Regions(outline, lexicon);
    this.bytes = outline.bytes;
    this.blocks = outline.blocks;
    this.summary = summary;
    this.candidates = findCandidates(outline, regions, lexicon.words);
    this.regions = regions.all;
    for (const { part, path } of regions.all) if (part.endBlock - part.firstBlock > 1) this.groupsByPath.add(path, 1);
    this.titleWords = new Set(wordsOf(summary.title, MAX_SUMMARY_WORDS));
    this.descriptionWords = new Set(wordsOf(summary.description, MAX_SUMMARY_WORDS));

    this.size = this.sumBlocks(({ size }) => size);
    this.linkSize = this.sumBlocks(({ linkSize }) => linkSize);
    this.prose = this.sumBlocks(proseOf);
    this.headings = this.sumBlocks(({ box }) => (box.within & Within.heading ? 1 : 0));
    this.leaning = this.sumCandidates(({ wording }) => wording.leaning);
    this.cues = this.countCandidates(({ block, wording }) => wording.cues !== 0 && block.size < MAX_CUE_BYTES);
    this.prices = this.countCandidates(
      ({ block, wording }) => wording.currencySigns > 0 && block.size < MAX_PRICE_BYTES,
    );
    this.sentences = this.countCandidates(({ wording }) => wording.isSentence);
    this.quoted = this.sumQuoted(`${summary.description} ${summary.excerpts}`);
    this.proseInFurniture = this.proseWithin(FURNITURE);
    this.proseInMain = this.proseWithin(Within.main);
    this.proseInArticles = this.proseWithin(Within.article);

    this.titleIndex = findTitle(this.candidates, this.titleWords);
    this.leadIndex = findLead(this.candidates, this.titleIndex, this.descriptionWords);
    this.story = findStory(this.blocks[this.titleIndex]?.box, this.titleIndex, this.prose);
    this.densest = findDensest(this.candidates);
  }

  /** Sums over all blocks, in which those that are no candidates count as zero. */
  sumCandidates(value: (candidate: Candidate, row: number) => number): Sums {
    const values = new Float64Array(this.blocks.length);
    this.candidates.forEach((candidate, row) => {
      values[candidate.index] = value(candidate, row);
    });
    return new Sums(values);
  }

  countCandidates(matches: (candidate: Candidate) => boolean): Sums {
    return this.sumCandidates((candidate) => (matches(candidate) ? 1 : 0));
  }

  /** Tells whether a region or any of its ancestors matches, and asks about each only once. */
  inherit(matches: (region: Region) => boolean): (region: Region) => boolean {
    const found: boolean[] = [];
    for (const region of this.regions) found.push((region.parent && found[region.parent.index]) || matches(region));
    return ({ index }) => found[index] === true;
  }

  private sumBlocks(value: (block: Block) => number): Sums {
    const values = new Float64Array(this.blocks.length);
    this.blocks.forEach((block, index) => {
      values[index] = value(block);
    });
    return new Sums(values);
  }

  private sumQuoted(excerpts: string): Sums {
    const pairs = new Set(pairsOf(wordsOf(excerpts, MAX_EXCERPT_WORDS)));
    return this.sumCandidates(({ block, wording: { words } }) => {
      if (block.size <= MIN_QUOTED_BYTES || pairs.size === 0) return 0;
      return pairsOf(words).filter((pair) => pairs.has(pair)).length > 0.6 * words.length ? block.size : 0;
    });
  }

  private proseWithin(bit: number): number {
    return this.candidates.reduce((sum, { block }) => (block.box.within & bit ? sum + proseOf(block) : sum), 0);
  }
}
