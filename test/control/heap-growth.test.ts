import { expect, test } from 'vitest';
import { needsTightHeaps } from '../../control/heap-growth.ts';

test('heaps are kept tight from half of the limit on, until the worker is well below that again', () => {
  let isTight = false;
  const states = [0.45, 0.5, 0.4, 0.3, 0.45].map((share) => {
    isTight = needsTightHeaps(isTight, share);
    return isTight;
  });
  expect(states).toEqual([false, true, true, false, false]);
});
