import { Context } from './context.ts';
import { proseFocus, putBlockFeatures } from './features.ts';
import { Forest, type Tree } from './forest.ts';
import { Row } from './row.ts';
import type { Survey } from './survey.ts';
import { Leanings, type Lexicon } from './words.ts';

/** Much of a page is plainly boilerplate, and is not worth a second opinion. */
export const HOPELESS_CHANCE = 0.05;

/** What scripts/extraction-model/train.mjs writes. */
export interface Weights {
  words: [hash: number, leaning: number][];
  names: [hash: number, leaning: number][];
  innerNames: [hash: number, leaning: number][];
  /** How many features each forest was trained on. */
  blockFeatures: number;
  contextFeatures: number;
  first: Tree[];
  second: Tree[];
}

export const lexiconOf = ({ words, names, innerNames }: Pick<Weights, keyof Lexicon>): Lexicon => ({
  words: new Leanings(words),
  names: new Leanings(names),
  innerNames: new Leanings(innerNames),
});

/** Judges each block by itself, and then again in the light of what was thought of the blocks around it. */
export class Model {
  readonly lexicon: Lexicon;
  private readonly blockFeatures: number;
  private readonly contextFeatures: number;
  private readonly first: Forest;
  private readonly second: Forest;
  private readonly row = new Row();

  constructor(weights: Weights) {
    this.lexicon = lexiconOf(weights);
    this.blockFeatures = weights.blockFeatures;
    this.contextFeatures = weights.contextFeatures;
    this.first = new Forest(weights.first);
    this.second = new Forest(weights.second);
  }

  /** For each of the survey's candidates, the chance that it is main text. */
  chances(survey: Survey): number[] {
    const { row, blockFeatures } = this;
    const saved = new Float32Array(survey.candidates.length * blockFeatures);
    const focus = proseFocus(survey);
    const firstChances = survey.candidates.map((candidate, index) => {
      row.length = 0;
      putBlockFeatures(row, candidate, survey, focus);
      saved.set(row.values.subarray(0, blockFeatures), index * blockFeatures);
      return this.first.predict(row.checked(blockFeatures));
    });
    const context = new Context(survey, firstChances);
    return survey.candidates.map((candidate, index) => {
      const firstChance = firstChances[index] ?? 0;
      if (firstChance < HOPELESS_CHANCE) return firstChance;
      row.values.set(saved.subarray(index * blockFeatures, (index + 1) * blockFeatures));
      row.length = blockFeatures;
      context.put(row, candidate);
      return this.second.predict(row.checked(blockFeatures + this.contextFeatures));
    });
  }
}
