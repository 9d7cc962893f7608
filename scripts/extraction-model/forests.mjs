import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Context } from '../../dist/corpus/extraction/context.js';
import { proseFocus, putBlockFeatures } from '../../dist/corpus/extraction/features.js';
import { Forest } from '../../dist/corpus/extraction/forest.js';
import { HOPELESS_CHANCE, lexiconOf } from '../../dist/corpus/extraction/model.js';
import { Row } from '../../dist/corpus/extraction/row.js';
import { Survey } from '../../dist/corpus/extraction/survey.js';
import { EMPTY_LEXICON, learnLeanings } from './lexicon.mjs';

const FOLDS = 4;
/** Blocks that weigh less than `lightest` are sampled, which spares most of the time that menus would take. */
const FIRST = { trees: 40, lightest: 0.3 };
const SECOND = { trees: 100, lightest: 0.1 };
/** One page in this many is shown with no words known, which prepares the trees for other languages. */
const WORDLESS_EVERY = 6;

const foldOf = ({ siteHash }) => (siteHash >>> 8) % FOLDS;

/** Each step learns from what the step before makes of sites that it has not seen, as it will in use. */
export function learnWeights(pages, python) {
  const lexicons = Array.from({ length: FOLDS }, (_, fold) =>
    lexiconOf(learnLeanings(pages.filter((page) => foldOf(page) !== fold))),
  );
  const examples = pages.map((page, index) => {
    const lexicon = lexicons[foldOf(page)];
    return exampleOf(page, index % WORDLESS_EVERY ? lexicon : { ...lexicon, words: EMPTY_LEXICON.words });
  });
  const first = fitTrees(examples, FIRST, foldOf, python);
  const forests = first.withoutFold.map((trees) => new Forest(trees));
  const withContexts = examples.map((example) => withContext(example, forests[foldOf(example.page)]));
  const second = fitTrees(withContexts, SECOND, () => 0, python);
  return {
    ...learnLeanings(pages),
    blockFeatures: first.features,
    contextFeatures: second.features - first.features,
    first: first.trees,
    second: second.trees,
  };
}

const row = new Row();

function featuresPutBy(put) {
  row.length = 0;
  put();
  return row.values.slice(0, row.length);
}

function exampleOf(page, lexicon) {
  const survey = new Survey(page.outline, page.summary, lexicon);
  const focus = proseFocus(survey);
  const rows = survey.candidates.map((candidate) => ({
    candidate,
    features: [featuresPutBy(() => putBlockFeatures(row, candidate, survey, focus))],
  }));
  return { page, survey, rows };
}

function withContext({ page, survey, rows }, forest) {
  const chances = rows.map(({ features }) => forest.predict(features[0]));
  const context = new Context(survey, chances);
  const hopeful = rows
    .filter((_, index) => chances[index] >= HOPELESS_CHANCE)
    .map(({ candidate, features }) => ({
      candidate,
      features: [...features, featuresPutBy(() => context.put(row, candidate))],
    }));
  return { page, rows: hopeful };
}

function fitTrees(examples, { trees, lightest }, foldOf, python) {
  const records = [];
  // Light blocks pool their weight, and the one that fills the pool stands for them all.
  let pooled = 0;
  for (const { page, rows } of examples) {
    for (const { candidate, features } of rows) {
      const weight = page.weights[candidate.index];
      if (weight < lightest) {
        pooled += weight;
        if (pooled < lightest) continue;
        pooled -= lightest;
      }
      const leading = Float32Array.of(page.labels[candidate.index], Math.max(weight, lightest), foldOf(page));
      records.push([leading, ...features]);
    }
  }
  const features = records[0].slice(1).reduce((sum, { length }) => sum + length, 0);
  const folder = mkdtempSync(join(tmpdir(), 'weir-train-'));
  try {
    writeFileSync(join(folder, 'rows'), Buffer.concat(records.flat().map(({ buffer }) => Buffer.from(buffer))));
    const script = join(import.meta.dirname, 'fit_trees.py');
    execFileSync(python, [script, folder, String(features), String(trees)], { stdio: 'inherit' });
    return { features, ...JSON.parse(readFileSync(join(folder, 'trees.json'), 'utf8')) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
