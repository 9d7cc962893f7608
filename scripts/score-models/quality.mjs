// npm run build && node scripts/score-models/quality.mjs FOLDER... [--check ROUNDS] [--leave-languages-out]
// Run `npm run format` afterwards.
// Trains the built-in score on the folders' .jsonl.gz files, which docs/models.md lists. A line has `text` and `label`.
// One with no label, as `weir extract` prints them, is a good text. With a flag, this measures and writes nothing.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { identifyLanguage } from '../../dist/corpus/language.js';
import { featuresOf } from '../../dist/corpus/scores/linear/features.js';
import { logitOf } from '../../dist/corpus/scores/linear/model.js';
import { modelToJson } from '../../dist/corpus/scores/linear/model-file.js';
import { sigmoid } from '../../dist/corpus/scores/scorer.js';
import { fit, shuffled } from '../../dist/corpus/scores/training/fit.js';
import { tokenize } from '../../dist/corpus/tokens.js';
import { seededRandom } from '../../dist/testweb/random.js';
import { junkFrom } from './made-junk.mjs';
import { groupBy, percent, quantile, readTexts } from './texts.mjs';

const OUT = 'corpus/scores/quality-weights.json';
/** Words and their pairs are left out, since beside stems and endings they add cost and no accuracy. */
const FEATURES = { slots: 2 ** 18, sampleLength: 1600, maxWords: 0 };
const FIT = { emphasis: 'rare', cost: 4, measureScale: 0.03, groupScales: [1.4, 1, 1] };
const FOLDS = 5;
const LOSS = 0.03;
/** Against 1 for a good text of the multilingual set. The Icelandic set is smaller, and its junk is plainer. */
const WEIGHTS = { icelandic: 9, unlabelled: 0.8, madeJunk: 0.6, strayJunk: 8 };
const MAX_JUNK_FACTOR = 4;

const exampleOf = (fields) => ({ ...fields, features: featuresOf(tokenize(fields.text), FEATURES) });

async function readExamples(folders) {
  const random = seededRandom(1);
  const examples = [];
  for (const [source, { text, set, label }] of folders.flatMap(readTexts).entries()) {
    const origin = { source, language: identifyLanguage(text).language };
    const isLabelled = label !== undefined;
    const weight = isLabelled ? (WEIGHTS[set] ?? 1) : WEIGHTS.unlabelled;
    examples.push(exampleOf({ ...origin, text, set, label: label ?? 1, isLabelled, weight }));
    if (label === 0 || random(2) > 0) continue;
    for (const { kind, text: junk } of junkFrom(text, random))
      examples.push(exampleOf({ ...origin, text: junk, set: `made ${kind}`, label: 0, weight: WEIGHTS.madeJunk }));
  }
  return examples;
}

/**
 * Gives junk as much weight as good text in each language of a set. Otherwise the model would learn that a language
 * whose set has much junk is bad. Stray junk is in a language of which its set has no good text.
 */
function balanced(examples) {
  const groups = groupBy(examples, ({ isLabelled, set, language }) => isLabelled && `${set} ${language}`);
  return [...groups].flatMap(([isLabelled, texts]) => {
    const good = texts.filter(({ label }) => label === 1).length;
    const factor = Math.min(MAX_JUNK_FACTOR, good / (texts.length - good));
    const asJunk = (one) => ({ ...one, weight: good > 0 ? one.weight * factor : WEIGHTS.strayJunk });
    return texts.map((one) => (isLabelled && one.label === 0 ? asJunk(one) : one));
  });
}

const train = (examples) => fit(balanced(examples), FEATURES, FIT);

/** Scores each example with a model that saw nothing with the same `field`. */
function heldOut(examples, field, folds, seed) {
  const keys = shuffled([...new Set(examples.map((example) => example[field]))], seed);
  const foldOf = new Map(keys.map((key, at) => [key, at % folds]));
  return [...groupBy(examples, (example) => foldOf.get(example[field]))].flatMap(([fold, tested]) => {
    const model = train(examples.filter((example) => foldOf.get(example[field]) !== fold));
    return tested.map((example) => ({ ...example, score: sigmoid(logitOf(model, example.features)) }));
  });
}

const scoresOf = (rows, wanted) => rows.filter(({ label }) => label === wanted).map(({ score }) => score);
const shareUnder = (scores, min) => percent(scores.filter((score) => score < min).length / scores.length);

function report(scored) {
  for (const [set, rows] of [...groupBy(scored, ({ set }) => set)].sort()) {
    const [good, junk] = [scoresOf(rows, 1), scoresOf(rows, 0)];
    const under = (name, scores) =>
      scores.length > 0 &&
      `${name} under 0.1, 0.3, 0.5: ${[0.1, 0.3, 0.5].map((min) => shareUnder(scores, min)).join(' ')}`;
    const caught =
      good.length > 0 &&
      junk.length > 0 &&
      `caught at ${percent(LOSS)} lost: ${shareUnder(junk, quantile(good, LOSS))}`;
    console.log([set, caught, under('good', good), under('junk', junk)].filter(Boolean).join('; '));
  }
  const languages = [
    ...groupBy(
      scored.filter(({ isLabelled, label }) => isLabelled && label === 1),
      ({ language }) => language,
    ),
  ];
  const medians = languages
    .filter(([, rows]) => rows.length >= 30)
    .map(([name, rows]) => `${name} ${quantile(scoresOf(rows, 1), 0.5).toFixed(2)}`);
  console.log(`median of good texts: ${medians.join(', ')}\n`);
}

const { values: flags, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { check: { type: 'string' }, 'leave-languages-out': { type: 'boolean' } },
});
const examples = await readExamples(folders);
for (let round = 1; round <= Number(flags.check); round++) report(heldOut(examples, 'source', FOLDS, round));
if (flags['leave-languages-out']) report(heldOut(examples, 'language', 2 * FOLDS, 1));
if (Object.keys(flags).length === 0) writeFileSync(OUT, modelToJson(train(examples)));
