// Estimates how many tokens o200k_base makes of a text, with no vocabulary. Each character costs a share of a token:
// an amount for its Unicode block, and a correction for the three characters that end with it, which tells common
// spellings from rare ones. scripts/score-models/token-costs.mjs fits the amounts.
import { createRequire } from 'node:module';

/** Of a longer text, this many evenly spaced stretches are measured. */
const STRETCHES = 48;
const STRETCH_LENGTH = 64;
const BLOCK_SLOTS = 0x10000 >> 5;
const TRIGRAM_BITS = 15;
export const COST_SLOTS = BLOCK_SLOTS + 2 ** TRIGRAM_BITS;
/** Costs are stored as signed bytes, of which this many make a token. */
export const STEPS_A_TOKEN = 40;

export const blockSlot = (unit: number): number => unit >> 5;

export const trigramSlot = (first: number, second: number, third: number): number =>
  BLOCK_SLOTS +
  (Math.imul(Math.imul(Math.imul(first, 0x3001) + second, 0x85ebca6b) ^ third, 0x9e3779b1) >>> (32 - TRIGRAM_BITS));

function costOf(text: string, start: number, end: number, costs: Int8Array): number {
  let first = start >= 2 ? text.charCodeAt(start - 2) : 0;
  let second = start >= 1 ? text.charCodeAt(start - 1) : 0;
  let sum = 0;
  for (let at = start; at < end; at++) {
    const unit = text.charCodeAt(at);
    sum += (costs[blockSlot(unit)] ?? 0) + (costs[trigramSlot(first, second, unit)] ?? 0);
    first = second;
    second = unit;
  }
  return sum / STEPS_A_TOKEN;
}

let shipped: Int8Array | undefined;

function shippedCosts(): Int8Array {
  shipped ??= new Int8Array(Buffer.from(createRequire(import.meta.url)('./cost-weights.json'), 'base64'));
  return shipped;
}

export function estimateWith(costs: Int8Array, text: string): number {
  const step = Math.max(STRETCH_LENGTH, text.length / STRETCHES);
  let [tokens, measured] = [0, 0];
  for (let stretch = 0; stretch < STRETCHES && stretch * step < text.length; stretch++) {
    const start = Math.floor(stretch * step);
    const end = Math.min(text.length, start + STRETCH_LENGTH);
    tokens += costOf(text, start, end, costs);
    measured += end - start;
  }
  return text === '' ? 0 : Math.max(1, Math.round((tokens * text.length) / measured));
}

export const estimateTokens = (text: string): number => estimateWith(shippedCosts(), text);
