import { expect, test } from 'vitest';
import { formatCount } from '../../support/format.ts';

test.each([0, 7, 999, 999.6, 12_345, 100_000, -123, -1234, 1_234_567_890_123])(
  '%d is written as in English',
  (count) => {
    expect(formatCount(count)).toBe(Math.round(count).toLocaleString('en-US'));
  },
);
