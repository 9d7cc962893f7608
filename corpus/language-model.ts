// fastText's `lid.176` averages a vector for each word and each of its character n-grams, and walks a tree of the
// languages with that mean. Nearly all the work is in the n-grams, so a word's sum is kept for its next use. That takes
// a tenth of the time of fastText's own WebAssembly build, whose package supplies the model's file.
import { closeSync, openSync } from 'node:fs';
import { createRequire } from 'node:module';
import { inputRows, wordsOf } from './scores/fasttext/input-rows.ts';
import { type FastTextModel, readModel, treeOf } from './scores/fasttext/model.ts';
import { ModelReader } from './scores/fasttext/model-reader.ts';
import { sigmoid } from './scores/scorer.ts';

const MAX_KEPT_WORDS = 20_000;
/** A longer word seldom comes again, and V8 would keep the whole text for its sake. */
const MAX_KEPT_LENGTH = 12;
/** fastText adds this to each chance before it takes the logarithm. */
const SMOOTHING = 1e-5;

interface Sum {
  values: Float64Array;
  rows: number;
}

export interface Prediction {
  label: string;
  chance: number;
}

export class LanguageModel {
  readonly #model: FastTextModel;
  readonly #tree: ReturnType<typeof treeOf>;
  /** The kept words' sums in one array, each followed by its count of rows, and where each word's starts. */
  readonly #sums: Float64Array;
  readonly #startsByWord = new Map<string, number>();

  constructor() {
    const path = createRequire(import.meta.url).resolve('fasttext.wasm.js/dist/fastText/models/lid.176.ftz');
    const descriptor = openSync(path, 'r');
    this.#model = readModel(new ModelReader(path, descriptor));
    closeSync(descriptor);
    this.#tree = treeOf(this.#model.dictionary);
    this.#sums = new Float64Array(MAX_KEPT_WORDS * (this.#model.input.columns + 1));
  }

  /** The likeliest label. */
  predict(text: string): Prediction {
    const sums = this.#sums;
    const values = new Float64Array(this.#model.input.columns);
    let rows = 0;
    for (const word of wordsOf(text)) {
      const start = this.#startsByWord.get(word) ?? this.#addSumOf(word);
      for (let at = 0; at < values.length; at++) values[at] = (values[at] ?? 0) + (sums[start + at] ?? 0);
      rows += sums[start + values.length] ?? 0;
    }
    const root = 2 * this.#tree.length;
    return this.#search({ values, rows }, root, 1, { label: '', chance: 0 });
  }

  /** Returns where the sum starts. That of a word which is not kept lasts until the next call. */
  #addSumOf(word: string): number {
    const { dictionary, settings, input } = this.#model;
    if (this.#startsByWord.size >= MAX_KEPT_WORDS) this.#startsByWord.clear();
    const start = this.#startsByWord.size * (input.columns + 1);
    const sums = this.#sums.fill(0, start, start + input.columns);
    const rows = inputRows([word], dictionary, settings);
    for (const row of rows) {
      const values = input.row(row);
      for (let at = 0; at < values.length; at++) sums[start + at] = (sums[start + at] ?? 0) + (values[at] ?? 0);
    }
    sums[start + input.columns] = rows.length;
    if (word.length <= MAX_KEPT_LENGTH) this.#startsByWord.set(word, start);
    return start;
  }

  /** The better of `best` and the labels under a node. The likelier child goes first, which mostly rules out the other. */
  #search(sum: Sum, node: number, chance: number, best: Prediction): Prediction {
    if (chance < best.chance) return best;
    const { dictionary, output } = this.#model;
    const row = node - dictionary.labels.length;
    if (row < 0) return { label: dictionary.labels[node]?.name ?? '', chance };
    const weights = output.row(row);
    let product = 0;
    for (let at = 0; at < weights.length; at++) product += (weights[at] ?? 0) * (sum.values[at] ?? 0);
    const [left, right] = this.#tree[row] as [number, number];
    const likelier = sigmoid(Math.abs(product) / sum.rows);
    const found = this.#search(sum, product > 0 ? right : left, chance * (likelier + SMOOTHING), best);
    return this.#search(sum, product > 0 ? left : right, chance * (1 - likelier + SMOOTHING), found);
  }
}
