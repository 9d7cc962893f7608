import { type Block, FURNITURE, type Part, Within } from './outline.ts';
import type { Region } from './regions.ts';
import type { Sums } from './sums.ts';
import { type Candidate, proseOf, type Survey } from './survey.ts';

const CONTENT = Within.main | Within.article;
const NOT_TEXT = FURNITURE | Within.dialog | Within.control | Within.hidden | Within.noscript;
/** Links in these are part of the text, and not a way to somewhere else. */
const STRUCTURE = Within.heading | Within.table | Within.pre | Within.definitions;
const CODE = Within.pre | Within.code;
/** A page is simple if its text stands in no more kinds of named element than this. */
const MAX_SIMPLE_PLACES = 6;
/** Names such as `footer`, `sidebar` and `cookie` lean further than this. */
const BOILERPLATE_LEANING = -0.2;
/** A text of this size that fills half of its stretch of the page is one document, with no holes in it. */
const LONG_TEXT_BYTES = 5000;
/** The same holds for a shorter text that fills this share of an element. */
const SOLID_SHARE = 0.6;
const SOLID_LEVELS = 4;
/** A link longer than this is probably one that was never closed. */
const MAX_LINK_BYTES = 100;
/** A byline and a date may stand between a title and its text. */
const TITLE_REACH_BLOCKS = 8;
const MANUAL_BLOCKS_PER_CODE = 25;

/**
 * Turns the model's chances into a choice of blocks. The model learnt from large commercial pages,
 * so where a page's own markup leaves no doubt, the markup decides.
 */
export function choose(survey: Survey, judge: () => ArrayLike<number>): Block[] {
  // A page with nearly all of its prose in furniture has misused the tag, or never closed it.
  const trustsFurniture = survey.proseInFurniture < Math.max(1000, 0.8 * survey.prose.total);
  let likely: Set<Candidate> | undefined;
  // Asked for lazily: the markup of a simple page often settles every block.
  const likelyOnes = () => {
    likely ??= likelyAmong(survey.candidates, judge(), trustsFurniture);
    return likely;
  };
  const isKept =
    trustsFurniture && isSimple(survey) ? simplePageRule(survey, likelyOnes) : fullPageRule(survey, likelyOnes());
  return survey.candidates.filter(isKept).map(({ block }) => block);
}

function likelyAmong(candidates: Candidate[], chances: ArrayLike<number>, trustsFurniture: boolean): Set<Candidate> {
  const threshold = bestThreshold(candidates, chances);
  const likely = candidates.filter((_, row) => (chances[row] ?? 0) >= threshold);
  return new Set(trustsFurniture ? likely.filter(({ block }) => !isFurniture(block)) : likely);
}

const isFurniture = ({ box }: Block) => (box.within & FURNITURE) !== 0 && !(box.within & CONTENT);

/** A block raises the expected F1 if its chance is over half that F1, so a doubtful page has a lower bar. */
function bestThreshold(candidates: Candidate[], chances: ArrayLike<number>): number {
  let threshold = 0;
  for (let round = 0; round < 4; round++) {
    let [wanted, taken, right] = [0, 0, 0];
    candidates.forEach(({ block }, row) => {
      const chance = chances[row] ?? 0;
      wanted += chance * block.size;
      if (chance < threshold) return;
      taken += block.size;
      right += chance * block.size;
    });
    threshold = right / (wanted + taken);
  }
  return threshold;
}

function isSimple({ candidates }: Survey): boolean {
  const places = new Set<number>();
  return candidates.every(
    ({ block, box }) => block.box.within & FURNITURE || places.add(box.namedPath).size <= MAX_SIMPLE_PLACES,
  );
}

/** Keeps all the text of the article, the main element or else the body, however short or odd. */
function simplePageRule({ candidates }: Survey, likelyOnes: () => Set<Candidate>) {
  const hasContent = candidates.some(({ block }) => block.box.within & CONTENT && isText(block));
  return (candidate: Candidate): boolean => {
    const { block, box } = candidate;
    if (block.box.within & FURNITURE) return false;
    const isInPlace = !hasContent || (block.box.within & CONTENT) !== 0;
    const isProse = isText(block) && box.worst > BOILERPLATE_LEANING;
    return (
      (isInPlace && isProse) ||
      ((isProse || proseOf(block) > 0 || block.size > MAX_LINK_BYTES) && likelyOnes().has(candidate))
    );
  };
}

/** Keeps what the model likes, and mends the holes that this leaves in a document. */
function fullPageRule(survey: Survey, likely: Set<Candidate>) {
  const kept = survey.sumCandidates((candidate) => (likely.has(candidate) ? candidate.block.size : 0));
  const isSolid = (part: Part) => part.parent && kept.inside(part) > SOLID_SHARE * survey.size.inside(part);
  const indexes = [...likely].map(({ index }) => index);
  const [first = 0, last = 0] = [indexes[0], indexes.at(-1)];
  const isLong = kept.total > LONG_TEXT_BYTES && kept.total > survey.size.between(first, last) / 2;

  const manual = manualOf(survey, likely, kept);

  return (candidate: Candidate): boolean => {
    const { block, box, index } = candidate;
    if (likely.has(candidate)) return true;
    if (manual && index >= manual.part.firstBlock && index < manual.part.endBlock && isManualText(candidate, manual))
      return true;
    if (!isText(block)) return false;
    const reach = index === survey.titleIndex ? TITLE_REACH_BLOCKS : 1;
    if (block.box.within & Within.heading && kept.between(index + 1, index + 1 + reach) > 0) return true;
    if (isOwnParagraph(block, survey.densest)) return true;
    if (box.least < BOILERPLATE_LEANING) return false;
    if (isLong && index > first && index < last) return true;
    const isReference = (block.box.within & (Within.pre | Within.definitions)) !== 0;
    for (let level = 0, region = box.outer; region && level < SOLID_LEVELS; level++, region = region.outer) {
      const { part } = region;
      const isBetween = kept.between(part.firstBlock, index) > 0 && kept.between(index, part.endBlock) > 0;
      if ((isBetween || isReference) && isSolid(part)) return true;
    }
    return false;
  };
}

/** The smallest element that holds nearly all the likely text, if it is a manual: text with code all through it. */
function manualOf(survey: Survey, likely: Set<Candidate>, kept: Sums): Region | undefined {
  let region = [...likely].find(({ index }) => kept.before(index + 1) > kept.total / 2)?.box;
  while (region?.outer && kept.inside(region.part) < 0.95 * kept.total) region = region.outer;
  if (!region?.outer) return undefined;
  const code = survey.sumCandidates(({ block }) => Number(block.runs.some(({ part }) => part.within & CODE)));
  const { part } = region;
  const isTechnical = code.inside(part) >= Math.max(3, (part.endBlock - part.firstBlock) / MANUAL_BLOCKS_PER_CODE);
  return isTechnical && kept.inside(part) > 0.4 * survey.prose.inside(part) ? region : undefined;
}

function isManualText({ block, box }: Candidate, manual: Region): boolean {
  const isStructure = (block.box.within & STRUCTURE) !== 0 && !(block.box.within & NOT_TEXT);
  return (isStructure || isText(block)) && box.worst >= Math.min(manual.worst, BOILERPLATE_LEANING);
}

/** A bare paragraph directly in the article that holds the page's prose. */
function isOwnParagraph({ box, size, linkSize }: Block, densest: Part | undefined): boolean {
  const isBare = box.element.tag.name === 'p' && box.classEnd === 0 && linkSize < size;
  return isBare && box.parent === densest && ((densest?.own ?? 0) & CONTENT) !== 0;
}

/** Whether the markup alone says that a block is running text. */
export function isText({ box, runs, size, linkSize }: Block): boolean {
  const isContent = (box.within & CONTENT) !== 0;
  if (runs.every(({ part }) => part.within & NOT_TEXT) || (box.within & Within.header && !isContent)) return false;
  if (linkSize < 0.8 * size) return true;
  return isContent && (box.element.tag.name === 'p' || (box.within & STRUCTURE) !== 0);
}
