import { expect, test } from 'vitest';
import { RecentSet } from '../../support/recent-set.ts';

test('a key is new once in each group', () => {
  const recent = new RecentSet(10);
  expect([recent.add('a', 'x'), recent.add('b', 'x'), recent.add('a', 'x')]).toEqual([true, true, false]);
});

test('it remembers the last keys, and forgets those that are long past', () => {
  const recent = new RecentSet(10);
  for (let key = 0; key < 95; key++) recent.add(`group ${key % 3}`, `${key}`);
  expect([recent.add('group 1', '85'), recent.add('group 1', '94'), recent.add('group 0', '0')]).toEqual([
    false,
    false,
    true,
  ]);
});
