import { OUTER_LEVELS, type Row, share } from './features.ts';
import { Within } from './outline.ts';
import { type Sums, Tally } from './sums.ts';
import type { Candidate, Survey } from './survey.ts';

/** The first forest's opinion of the blocks around a block, from which the second forest learns. */
export class Context {
  private readonly survey: Survey;
  private readonly chances: Sums;
  /** The bytes that are expected to be main text. */
  private readonly expected: Sums;
  private readonly expectedByPath = new Tally();
  /** For each block, the index of the last heading at or before it. */
  private readonly headingIndexes: number[] = [];
  private readonly greatestChance: number;

  constructor(survey: Survey, chances: ArrayLike<number>) {
    this.survey = survey;
    this.chances = survey.sumCandidates((_, row) => chances[row] ?? 0);
    this.expected = survey.sumCandidates(({ block }, row) => block.size * (chances[row] ?? 0));
    let greatestChance = 0;
    survey.candidates.forEach(({ block, box }, row) => {
      this.expectedByPath.add(box.path, block.size * (chances[row] ?? 0));
      greatestChance = Math.max(greatestChance, chances[row] ?? 0);
    });
    this.greatestChance = greatestChance;
    let headingIndex = -1;
    survey.blocks.forEach(({ box }, index) => {
      if (box.within & Within.heading) headingIndex = index;
      this.headingIndexes.push(headingIndex);
    });
  }

  put(row: Row, { index, box }: Candidate): void {
    const { survey, expected } = this;
    const headingIndex = this.headingIndexes[index] ?? -1;
    for (let offset = -2; offset <= 2; offset++) row.put(this.chanceAt(index + offset));
    row.put(this.chanceAt(index) / this.greatestChance);
    row.put(this.chanceAt(headingIndex));
    row.put(survey.leaning.between(headingIndex, headingIndex + 1));
    row.put(index - headingIndex);
    row.put(this.meanChance(index - 4, index));
    row.put(this.meanChance(index + 1, index + 5));
    row.put(this.meanChance(index - 15, index));
    row.put(this.meanChance(index + 1, index + 16));
    row.put(expected.total);
    row.put(share(expected.total, survey.size.total));
    row.put(share(expected.before(index), expected.total));
    row.put(share(expected.total - expected.before(index + 1), expected.total));
    row.put(share(this.expectedByPath.of(box.path), survey.sizeByPath.of(box.path)));
    row.put(share(this.expectedByPath.of(box.path), expected.total));
    for (let level = 0, region = box; level < OUTER_LEVELS; level++) {
      region = region.outer ?? region;
      row.put(this.meanChance(region.part.firstBlock, region.part.endBlock));
      row.put(share(expected.inside(region.part), expected.total));
    }
  }

  private chanceAt(index: number): number {
    return this.chances.between(index, index + 1);
  }

  private meanChance(first: number, end: number): number {
    return share(this.expected.between(first, end), this.survey.size.between(first, end));
  }
}
