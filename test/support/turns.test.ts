import { expect, test } from 'vitest';
import { mapInTurns, nextTurn } from '../../support/turns.ts';

async function stepsOf(weights) {
  const steps = [];
  async function task(name) {
    steps.push(`${name}1`);
    await nextTurn();
    steps.push(`${name}2`);
    return name.toUpperCase();
  }
  const results = await mapInTurns(Object.keys(weights), task, { weightOf: (name) => weights[name], maxWeight: 10 });
  return { steps: steps.join(' '), results: results.join('') };
}

test('a group takes each step together, and ends before the next group starts', async () => {
  expect(await stepsOf({ a: 4, b: 6, c: 1, d: 1 })).toEqual({ steps: 'a1 b1 a2 b2 c1 d1 c2 d2', results: 'ABCD' });
});

test('an item that is over the limit runs alone', async () => {
  const alone = { steps: 'a1 a2 b1 b2 c1 c2 d1 d2', results: 'ABCD' };
  expect(await stepsOf({ a: 0, b: Infinity, c: 0, d: 11 })).toEqual(alone);
});
