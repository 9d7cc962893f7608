/**
 * Online logistic regression with the hashing trick. Each feature of a link hashes to a slot, and a prediction is the
 * sigmoid of the sum of its slots' weights. A slot that has learnt from few pages takes large steps and one that has
 * learnt from many takes small ones, so a new URL pattern is picked up after a few pages.
 */

const SLOT_BITS = 16;
const SLOTS = 2 ** SLOT_BITS;
/** A slot's columns: a weight for each target, and how many pages it has learnt from lately. */
const TARGETS = { keep: 0, lead: 1, cost: 2, score: 4 } as const;
const SEEN = 3;
const WIDTH = 5;
/** Weir 0.1.0 stored no weight for the score. */
export const WIDTH_WITHOUT_SCORE = 4;
/** Text is taken to be good until scores say otherwise, so a job with none ranks by `keep` alone. */
const PRIOR_SCORE_LOGIT = 3;

const PRIOR_VARIANCE = 0.4;
const PRECISION_PER_PAGE = 0.1;
/** Experience is capped, and halved now and then, so that the weights never stop following a site that changes. */
const MAX_SEEN = 100;
const PAGES_PER_HALVING = 4096;
const MIN_CURVATURE = 0.1;
const MAX_WEIGHT = 15;
const STORED_SCALE = 256;

export type Target = keyof typeof TARGETS;

/** Each is from 0 to 1. */
export interface Prediction {
  /** The chance of a kept document. */
  keep: number;
  /** The score that the document will have, if it is kept. */
  score: number;
  /** How much of worth its new links lead to. */
  lead: number;
  /** How slow the request will be. */
  cost: number;
  /** How little is known of its pattern on its site. */
  novelty: number;
}

/** What a page is expected to add to the corpus. */
export const worthOf = ({ keep, score }: Prediction): number => keep * score;

const slotOf = (feature: number): number =>
  (Math.imul(feature ^ (feature >>> 15), 0x85ebca6b) >>> (32 - SLOT_BITS)) * WIDTH;

const sigmoid = (logit: number): number => 1 / (1 + Math.exp(-logit));

/** Four logistic regressions over hashed features, learnt one page at a time in 1.3 MB. */
export class ValueModel {
  readonly #slots = new Float32Array(SLOTS * WIDTH);
  #pages = 0;

  predict(features: number[]): Prediction {
    const slots = this.#slots;
    let [keep, lead, cost, score] = [0, 0, 0, PRIOR_SCORE_LOGIT];
    for (const feature of features) {
      const slot = slotOf(feature);
      keep += slots[slot + TARGETS.keep] ?? 0;
      lead += slots[slot + TARGETS.lead] ?? 0;
      cost += slots[slot + TARGETS.cost] ?? 0;
      score += slots[slot + TARGETS.score] ?? 0;
    }
    const novelty = 1 / (1 + (slots[slotOf(features[0] ?? 0) + SEEN] ?? 0));
    return { keep: sigmoid(keep), lead: sigmoid(lead), cost: sigmoid(cost), score: sigmoid(score), novelty };
  }

  /** A diagonal Newton step: the features that are least known take most of the blame. Returns the error's size. */
  learn(features: number[], target: Target, outcome: number): number {
    const predicted = this.predict(features)[target];
    const own = features.map(slotOf);
    const variance = own.reduce((sum, slot) => sum + this.#varianceOf(slot), 0);
    const step = (outcome - predicted) / (1 + variance * Math.max(MIN_CURVATURE, predicted * (1 - predicted)));
    for (const slot of own) {
      const weight = (this.#slots[slot + TARGETS[target]] ?? 0) + step * this.#varianceOf(slot);
      this.#slots[slot + TARGETS[target]] = Math.max(-MAX_WEIGHT, Math.min(MAX_WEIGHT, weight));
    }
    if (target === 'keep') this.#count(own);
    return Math.abs(outcome - predicted);
  }

  /** For each slot in use, its number and its values as 16-bit integers, in base64. */
  save(): string {
    const bytes = Buffer.allocUnsafe(SLOTS * (WIDTH + 1) * 2);
    let end = 0;
    for (let slot = 0; slot < SLOTS; slot++) {
      if (this.#slots[slot * WIDTH + SEEN] === 0) continue;
      end = bytes.writeUInt16LE(slot, end);
      for (const value of this.#slots.subarray(slot * WIDTH, (slot + 1) * WIDTH))
        end = bytes.writeInt16LE(Math.round(value * STORED_SCALE), end);
    }
    return bytes.toString('base64', 0, end);
  }

  restore(saved: string, width = WIDTH): void {
    const bytes = Buffer.from(saved, 'base64');
    for (let at = 0; at < bytes.length; at += (width + 1) * 2) {
      for (let column = 0; column < width; column++)
        this.#slots[bytes.readUInt16LE(at) * WIDTH + column] = bytes.readInt16LE(at + 2 + column * 2) / STORED_SCALE;
    }
  }

  /** Takes in what another model has learnt. Each weight becomes the mean of the two, by the pages behind each. */
  join(other: ValueModel): this {
    const [own, theirs] = [this.#slots, other.#slots];
    for (let slot = 0; slot < own.length; slot += WIDTH) {
      const [pages = 0, more = 0] = [own[slot + SEEN], theirs[slot + SEEN]];
      if (more === 0) continue;
      for (const at of Object.values(TARGETS).map((column) => slot + column))
        own[at] = ((own[at] ?? 0) * pages + (theirs[at] ?? 0) * more) / (pages + more);
      own[slot + SEEN] = Math.min(MAX_SEEN, pages + more);
    }
    return this;
  }

  #varianceOf(slot: number): number {
    return 1 / (1 / PRIOR_VARIANCE + (this.#slots[slot + SEEN] ?? 0) * PRECISION_PER_PAGE);
  }

  #count(own: number[]): void {
    const slots = this.#slots;
    for (const slot of own) slots[slot + SEEN] = Math.min(MAX_SEEN, (slots[slot + SEEN] ?? 0) + 1);
    if (++this.#pages % PAGES_PER_HALVING > 0) return;
    for (let at = SEEN; at < slots.length; at += WIDTH) slots[at] = (slots[at] ?? 0) / 2;
  }
}
