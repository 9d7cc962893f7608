// Trains the main-text model. docs/extraction.md says what it needs and where the data comes from.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Context } from '../../dist/corpus/extraction/context.js';
import { putBlockFeatures, Row } from '../../dist/corpus/extraction/features.js';
import { mainBlocks } from '../../dist/corpus/extraction/main-text.js';
import { toMarkdown } from '../../dist/corpus/extraction/markdown.js';
import { Model } from '../../dist/corpus/extraction/model.js';
import { Survey } from '../../dist/corpus/extraction/survey.js';
import { f1, readLabelledPages } from './labelled-pages.mjs';
import { EMPTY_LEXICON, learnLexicon, observe } from './lexicon.mjs';

const FOLDS = 4;
const HELD_OUT_PARTS = 5;
const FIRST_TREES = 60;
const SECOND_TREES = 80;
/** Each row starts with its label, weight and fold. */
const LEADING_COLUMNS = 3;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: 'string', default: 'python3' }, 'hold-out': { type: 'string' } },
});
if (positionals.length !== 1) {
  console.error('usage: train.mjs DATA_FOLDER [--python PYTHON_WITH_LIGHTGBM] [--hold-out 0,1,2,3,4]');
  process.exit(2);
}

const pages = readLabelledPages(positionals[0]).map((page) => ({ ...page, observed: observe(page) }));
if (options['hold-out']) {
  report(options['hold-out'].split(',').flatMap((part) => scoreHeldOut(Number(part))));
} else {
  writeFileSync(new URL('../../corpus/extraction/weights.json', import.meta.url), `${JSON.stringify(train(pages))}\n`);
}

/** Trains without a fifth of the sites, and scores their pages. */
function scoreHeldOut(part) {
  const isHeldOut = ({ siteHash }) => siteHash % HELD_OUT_PARTS === part;
  const model = new Model(train(pages.filter((page) => !isHeldOut(page))));
  return pages.filter(isHeldOut).map(({ type, text, outline, summary }) => {
    return { type, score: f1(text, toMarkdown(outline, mainBlocks(outline, summary, model))) };
  });
}

function report(scored) {
  const meanOf = (some) => ({
    pages: some.length,
    f1: Number((some.reduce((sum, { score }) => sum + score, 0) / some.length).toFixed(3)),
  });
  const byType = scored.map(({ type }) => [type, meanOf(scored.filter((page) => page.type === type))]);
  console.table({ ...Object.fromEntries(byType), all: meanOf(scored) });
}

/** Each step learns from what the step before makes of sites that it has not seen, as it will in use. */
function train(known) {
  const foldOf = ({ siteHash }) => (siteHash >>> 8) % FOLDS;
  const lexicons = Array.from({ length: FOLDS }, (_, fold) =>
    learnLexicon(known.filter((page) => foldOf(page) !== fold)),
  );
  const exampleOf = (page, lexicon) => ({ page, survey: new Survey(page.outline, page.summary, lexicon) });
  // Most pages are in English. A second look at some with no words known prepares the trees for other languages.
  const examples = known.flatMap((page, index) => {
    const lexicon = lexicons[foldOf(page)];
    const blind = index % 4 === 0 ? EMPTY_LEXICON : { ...lexicon, words: EMPTY_LEXICON.words };
    return index % 2 === 0 ? [exampleOf(page, lexicon), exampleOf(page, blind)] : [exampleOf(page, lexicon)];
  });

  const first = fitTrees(examples, FIRST_TREES, foldOf);
  let end = 0;
  for (const example of examples) {
    const start = end;
    end += example.survey.candidates.length;
    example.context = new Context(example.survey, first.chances.subarray(start, end));
  }
  const second = fitTrees(examples, SECOND_TREES, () => 0);
  const { words, names } = learnLexicon(known);
  return {
    words: [...words],
    names: [...names],
    blockFeatures: first.features,
    contextFeatures: second.features - first.features,
    first: first.trees,
    second: second.trees,
  };
}

function fitTrees(examples, treeCount, foldOf) {
  const row = new Row();
  const rows = examples.flatMap(({ page, survey, context }) =>
    survey.candidates.map((candidate) => {
      row.length = 0;
      for (const value of [page.labels[candidate.index], page.weights[candidate.index], foldOf(page)]) row.put(value);
      putBlockFeatures(row, candidate, survey);
      context?.put(row, candidate);
      return Buffer.from(row.values.slice(0, row.length).buffer);
    }),
  );
  const folder = mkdtempSync(join(tmpdir(), 'weir-train-'));
  try {
    writeFileSync(join(folder, 'rows'), Buffer.concat(rows));
    const script = join(import.meta.dirname, 'fit_trees.py');
    execFileSync(options.python, [script, folder, String(row.length), String(treeCount)], { stdio: 'inherit' });
    return {
      features: row.length - LEADING_COLUMNS,
      trees: JSON.parse(readFileSync(join(folder, 'trees.json'), 'utf8')),
      chances: new Float32Array(Uint8Array.from(readFileSync(join(folder, 'chances'))).buffer),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
