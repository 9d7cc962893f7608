import { lexiconOf } from '../../dist/corpus/extraction/model.js';
import { namesOf } from '../../dist/corpus/extraction/naming.js';
import { Sums } from '../../dist/corpus/extraction/sums.js';
import { Survey } from '../../dist/corpus/extraction/survey.js';

/** A word must be used by this many sites, so that nothing is learnt about any one of them. */
const MIN_SITES = { words: 10, names: 5, innerNames: 4 };
const MIN_LEANING = 0.04;
/** Leanings are pulled towards zero as if this many more sites were neutral. */
const NEUTRAL_SITES = 6;

const byKind = (make) => Object.fromEntries(Object.keys(MIN_SITES).map((kind) => [kind, make(kind)]));

export const EMPTY_LEXICON = lexiconOf(byKind(() => []));

/** For each word and name on a page, how far the share of main text among its uses is from the usual share. */
export function observe({ outline, summary, labels, weights }) {
  const seen = byKind(() => new Map());
  const survey = new Survey(outline, summary, EMPTY_LEXICON);
  for (const { index, block, wording } of survey.candidates.filter(({ index }) => weights[index] > 0)) {
    const usual = Math.min(0.65, 0.2 + block.size / 300);
    for (const word of wording.words) add(seen.words, word, labels[index] - usual);
  }
  const labelled = survey.sumCandidates(({ index, block }) => (weights[index] > 0 ? block.size : 0));
  const wanted = new Sums(Float64Array.from(labels, (label, index) => label * labelled.at(index)));
  const wantedShare = ({ part }) => wanted.inside(part) / labelled.inside(part);
  for (const region of survey.regions.filter(({ part }) => labelled.inside(part) > 0)) {
    const isAmidText = region.outer && wantedShare(region.outer) > 0.5;
    const isInsideSuch = region.outer?.outer && wantedShare(region.outer.outer) > 0.5;
    for (const name of namesOf(outline.bytes, region.part)) {
      add(seen.names, name, wantedShare(region) - 0.4);
      if (isAmidText || isInsideSuch) add(seen.innerNames, name, wantedShare(region) - 0.6);
    }
  }
  return seen;
}

function add(means, key, value) {
  const mean = means.get(key) ?? { sum: 0, count: 0 };
  mean.sum += value;
  mean.count++;
  means.set(key, mean);
}

export const learnLeanings = (pages) => byKind((kind) => leaningsOf(pages, kind));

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
  return leanings.filter(([, leaning]) => Math.abs(leaning) >= MIN_LEANING);
}
