// A fastText classifier averages the input matrix's rows for a text's words and n-grams, and multiplies the mean by
// the output matrix. Weir reads the file itself, since fastText's WebAssembly build needs a copy of the whole model
// in each thread's memory, and published models take gigabytes.
import { closeSync, openSync } from 'node:fs';
import { wantedLabel } from '../labels.ts';
import { type Scorer, sigmoid, softmax } from '../scorer.ts';
import type { Dictionary } from './dictionary.ts';
import { inputRows, wordsOf } from './input-rows.ts';
import { readModel, treeOf } from './model.ts';
import { ModelReader } from './model-reader.ts';

const [HIERARCHICAL_SOFTMAX, SOFTMAX] = [1, 3];

/** Turns the products of a text's mean with the output rows into the wanted label's probability. */
type Head = (logitOf: (row: number) => number) => number;

/** The inner nodes above a label. */
function pathTo(label: number, dictionary: Dictionary): { row: number; isRight: boolean }[] {
  let node = label;
  return treeOf(dictionary).flatMap(([left, right], row) => {
    if (node !== left && node !== right) return [];
    const isRight = node === right;
    node = dictionary.labels.length + row;
    return { row, isRight };
  });
}

function headFor(loss: number, label: number, dictionary: Dictionary): Head {
  if (loss === SOFTMAX) return (logitOf) => softmax(dictionary.labels.map((_, row) => logitOf(row)))[label] ?? 0;
  // fastText looks this sigmoid up in a table with steps of 1/32.
  if (loss !== HIERARCHICAL_SOFTMAX) return (logitOf) => sigmoid(Math.floor(logitOf(label) * 32) / 32);
  const path = pathTo(label, dictionary);
  return (logitOf) => path.reduce((chance, { row, isRight }) => chance * sigmoid(logitOf(row) * (isRight ? 1 : -1)), 1);
}

function readClassifier(reader: ModelReader, label?: string): (text: string) => number {
  const { settings, dictionary, input, output } = readModel(reader);
  const names = dictionary.labels.map(({ name }) => name);
  const head = headFor(settings.loss, wantedLabel(reader.path, names, label), dictionary);

  return (text) => {
    const rows = inputRows(wordsOf(text), dictionary, settings);
    const shares = new Map<number, number>();
    for (const row of rows) shares.set(row, (shares.get(row) ?? 0) + 1 / rows.length);
    const mean = new Float64Array(input.columns);
    for (const [row, share] of shares) {
      const values = input.row(row);
      for (let at = 0; at < mean.length; at++) mean[at] = (mean[at] ?? 0) + share * (values[at] ?? 0);
    }
    return head((row) => output.row(row).reduce((sum, weight, at) => sum + weight * (mean[at] ?? 0), 0));
  };
}

export function loadFastText(path: string, label?: string): Scorer {
  const descriptor = openSync(path, 'r');
  try {
    const classify = readClassifier(new ModelReader(path, descriptor), label);
    return { score: (texts) => texts.map(({ text }) => classify(text)), close: () => closeSync(descriptor) };
  } catch (error) {
    closeSync(descriptor);
    throw error;
  }
}
