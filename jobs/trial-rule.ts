/**
 * Judges a trial by a difference in differences. Hosts differ far more than settings make them, and all of them can have
 * a bad hour. So each host in the share is set against what would be expected of it: its own rate before the trial, moved
 * as the other hosts' rates have moved, or the other hosts' rate if it is new. The trial has done harm if the mean
 * departure from that passes a tolerance, and is several times what chance gives. How much chance gives is seen in the
 * other hosts' own departures.
 */
import type { Trial } from '../schemas/records/job.ts';
import { isInShare } from './trials.ts';

/** How many of a host's requests or pages counted for a measure, and how many there were. */
export type Count = [hits: number, all: number];

const MEASURES = {
  errors: { worseBy: 1, tolerance: 0.05, words: 'of requests failed' },
  kept: { worseBy: -1, tolerance: 0.1, words: 'of pages were kept' },
  items: { worseBy: -1, tolerance: 0.1, words: 'of pages gave items' },
};

export type Measure = keyof typeof MEASURES;

export interface Sample {
  host: string;
  measure: Measure;
  before: Count;
  during: Count;
}

export type Ruling = { ruling: 'wait' } | { ruling: 'keep' } | { ruling: 'take-back'; harm: Measure; reason: string };

/** A rate from fewer says too little about a host. */
const MIN_BEFORE = 5;
/** Nothing is decided on fewer, over all the hosts in the share. */
const MIN_DURING = 20;
/** A host weighs as much as its count, up to this, so that one large site cannot hide harm to the rest. */
const MAX_WEIGHT = 50;
/** In standard errors. It is high because a trial is looked at many times. */
const BEYOND_CHANCE = 3;

const sum = <Item>(items: Item[], of: (item: Item) => number): number => items.reduce((all, item) => all + of(item), 0);
const rateOf = ([hits, all]: Count): number => hits / all;
const weightOf = ({ during }: Sample): number => Math.min(during[1], MAX_WEIGHT);
const hasPast = ({ before }: Sample): boolean => before[1] >= MIN_BEFORE;

/** NaN if there are no samples. */
const meanOf = (samples: Sample[], of: (sample: Sample) => number): number =>
  sum(samples, (sample) => weightOf(sample) * of(sample)) / sum(samples, weightOf);

/** Undefined while there is too little to go by. */
function compare(inShare: Sample[], others: Sample[]): { rate: number; expected: number; error: number } | undefined {
  const drift = meanOf(others.filter(hasPast), ({ before, during }) => rateOf(during) - rateOf(before)) || 0;
  const newcomers = others.filter((sample) => !hasPast(sample));
  const usual = meanOf(newcomers.length > 0 ? newcomers : others, ({ during }) => rateOf(during));
  const expectedOf = (sample: Sample) =>
    hasPast(sample) ? Math.min(1, Math.max(0, rateOf(sample.before) + drift)) : usual;

  const judged = inShare.filter((sample) => !Number.isNaN(expectedOf(sample)));
  if (sum(judged, ({ during }) => during[1]) < MIN_DURING) return undefined;
  const [rate, expected] = [meanOf(judged, ({ during }) => rateOf(during)), meanOf(judged, expectedOf)];

  const betweenHosts = meanOf(others, (sample) => (rateOf(sample.during) - expectedOf(sample)) ** 2) || 0;
  // With few other hosts their spread says little, so the luck of the draw within each host is added.
  const middle = (rate + expected) / 2;
  const withinHost = (sample: Sample) =>
    middle * (1 - middle) * (1 / sample.during[1] + 1 / (hasPast(sample) ? sample.before : sample.during)[1]);
  const variance = sum(judged, (sample) => weightOf(sample) ** 2 * (betweenHosts + withinHost(sample)));
  return { rate, expected, error: Math.sqrt(variance) / sum(judged, weightOf) };
}

const percent = (share: number): string => `${Math.round(share * 100)}%`;

/** A trial is taken back as soon as it shows harm. It is kept once it is due, if its requests and pages could be judged. */
export function ruleOn(trial: Trial, samples: Sample[], now: number): Ruling {
  let isJudged = true;
  for (const harm of Object.keys(MEASURES) as Measure[]) {
    const { worseBy, tolerance, words } = MEASURES[harm];
    const own = samples.filter(({ measure, during }) => measure === harm && during[1] > 0);
    const inShare = new Set(own.filter(({ host }) => isInShare(trial, host)));
    const found = compare(
      [...inShare],
      own.filter((sample) => !inShare.has(sample)),
    );
    isJudged &&= found !== undefined;
    if (!found || (found.rate - found.expected) * worseBy <= Math.max(tolerance, BEYOND_CHANCE * found.error)) continue;
    const reason = `${percent(found.rate)} ${words} on its hosts, where ${percent(found.expected)} was to be expected`;
    return { ruling: 'take-back', harm, reason };
  }
  return { ruling: isJudged && now >= trial.due_at ? 'keep' : 'wait' };
}
