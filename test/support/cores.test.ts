import { expect, test } from 'vitest';
import { spareCoresBetween } from '../../support/cores.ts';

const START = { at: 1000, usedMs: 500, idleMs: 9000 };

test.each([
  ['what the worker leaves of its own cores', START, { at: 2000, usedMs: 2000, idleMs: 20_000 }, 2.5],
  ['no more than other programs leave', START, { at: 2000, usedMs: 1500, idleMs: 9250 }, 0.25],
  [
    'not limited by a system that reports no idle time',
    { ...START, idleMs: 0 },
    { at: 2000, usedMs: 1500, idleMs: 0 },
    3,
  ],
])('the spare cores are %s', (_, earlier, later, spare) => {
  expect(spareCoresBetween(earlier, later, 4)).toBe(spare);
});
