import { namesOf } from '../../dist/corpus/extraction/regions.js';
import { Survey } from '../../dist/corpus/extraction/survey.js';

/** A word must be used by this many sites, so that nothing is learnt about any one of them. */
const MIN_SITES = { words: 10, names: 5 };
const MIN_LEANING = 0.04;
/** Leanings are pulled towards zero as if this many more sites were neutral. */
const NEUTRAL_SITES = 6;

export const EMPTY_LEXICON = { words: new Map(), names: new Map() };

/** For each word and name on a page, how far the share of main text among its uses is from the usual share. */
export function observe({ outline, summary, labels }) {
  const seen = { words: new Map(), names: new Map() };
  const { candidates } = new Survey(outline, summary, EMPTY_LEXICON);
  for (const { index, block, wording } of candidates) {
    const usual = Math.min(0.65, 0.2 + block.size / 300);
    for (const word of wording.words) add(seen.words, word, labels[index] - usual);
  }
  for (const part of outline.parts) {
    const inside = candidates.filter(({ index }) => index >= part.firstBlock && index < part.endBlock);
    if (inside.length === 0) continue;
    const size = inside.reduce((sum, { block }) => sum + block.size, 0);
    const wanted = inside.reduce((sum, { index, block }) => sum + labels[index] * block.size, 0);
    for (const name of namesOf(outline.bytes, part)) add(seen.names, name, wanted / size - 0.4);
  }
  return seen;
}

function add(means, key, value) {
  const mean = means.get(key) ?? { sum: 0, count: 0 };
  mean.sum += value;
  mean.count++;
  means.set(key, mean);
}

export const learnLexicon = (pages) => ({ words: leaningsOf(pages, 'words'), names: leaningsOf(pages, 'names') });

/** Each site has one vote. */
function leaningsOf(pages, kind) {
  const bySite = new Map(pages.map(({ site }) => [site, new Map()]));
  for (const { site, observed } of pages) {
    for (const [key, { sum, count }] of observed[kind]) add(bySite.get(site), key, sum / count);
  }
  const overall = new Map();
  for (const means of bySite.values()) for (const [key, { sum, count }] of means) add(overall, key, sum / count);
  const leanings = [...overall]
    .filter(([, { count }]) => count >= MIN_SITES[kind])
    .map(([key, { sum, count }]) => [key, Number((sum / (count + NEUTRAL_SITES)).toFixed(2))]);
  return new Map(leanings.filter(([, leaning]) => Math.abs(leaning) >= MIN_LEANING));
}
