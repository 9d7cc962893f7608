// Trains the main-text model. docs/models.md says what it needs and where the data comes from.
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { mainBlocks } from '../../dist/corpus/extraction/main-text.js';
import { toMarkdown } from '../../dist/corpus/extraction/markdown.js';
import { Model } from '../../dist/corpus/extraction/model.js';
import { learnWeights } from './forests.mjs';
import { readLabelledPages } from './labelled-pages.mjs';
import { observe } from './lexicon.mjs';
import { scoreOf } from './scores.mjs';

const HELD_OUT_PARTS = 5;

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { python: { type: 'string', default: 'python3' }, 'hold-out': { type: 'string' } },
});
if (folders.length === 0) {
  console.error('usage: train.mjs DATA_FOLDER... [--python PYTHON_WITH_LIGHTGBM] [--hold-out 0,1,2,3,4]');
  process.exit(2);
}

const pages = folders.flatMap((folder) =>
  readLabelledPages(folder).map((page) => ({ ...page, folder, observed: observe(page) })),
);
if (options['hold-out']) {
  report(options['hold-out'].split(',').flatMap((part) => scoreHeldOut(Number(part))));
} else {
  const weights = learnWeights(pages, options.python);
  writeFileSync(new URL('../../corpus/extraction/weights.json', import.meta.url), `${JSON.stringify(weights)}\n`);
}

/** Trains without a fifth of the sites, and scores their pages. */
function scoreHeldOut(part) {
  const isHeldOut = ({ siteHash }) => siteHash % HELD_OUT_PARTS === part;
  const known = pages.filter((page) => !isHeldOut(page));
  const model = new Model(learnWeights(known, options.python));
  return pages.filter(isHeldOut).map(({ folder, truth, outline, summary }) => {
    const score = scoreOf(truth, toMarkdown(outline, mainBlocks(outline, summary, model)));
    return { groups: [folder, truth.type], part, score };
  });
}

/** Prints the mean score of each folder and each type of page, over all the parts and in each. */
function report(scored) {
  const meanOf = (some) => Number((some.reduce((sum, { score }) => sum + score, 0) / some.length).toFixed(3));
  const rowOf = (some) => ({
    pages: some.length,
    score: meanOf(some),
    ...Object.fromEntries(some.map(({ part }) => [part, meanOf(some.filter((page) => page.part === part))])),
  });
  const groups = [...new Set(scored.flatMap((page) => page.groups))];
  const rows = groups.map((group) => [group, rowOf(scored.filter((page) => page.groups.includes(group)))]);
  console.table(Object.fromEntries(rows));
}
