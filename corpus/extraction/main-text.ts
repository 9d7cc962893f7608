import { createRequire } from 'node:module';
import { choose } from './choice.ts';
import { Model } from './model.ts';
import type { Block, Outline } from './outline.ts';
import { type Summary, Survey } from './survey.ts';

let shipped: Model | undefined;

function shippedModel(): Model {
  shipped ??= new Model(createRequire(import.meta.url)('./weights.json'));
  return shipped;
}

/** The blocks that make up a page's main text. */
export function mainBlocks(outline: Outline, summary: Summary, model = shippedModel()): Block[] {
  const survey = new Survey(outline, summary, model.lexicon);
  return choose(survey, model.chances(survey));
}
