import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isTrimDue } from '../../control/native-memory.ts';

const MB = 2 ** 20;

test('memory is given back once a large process has grown, and never by a small or a steady one', () => {
  expect(isTrimDue(500 * MB, 450 * MB)).toBe(true);
  expect(isTrimDue(500 * MB, 490 * MB)).toBe(false);
  expect(isTrimDue(200 * MB, 100 * MB)).toBe(false);
});

test('freed bodies that lie between kept ones go back to the system', () => {
  const program = `
    import { loadAllocator } from './dist/control/native-memory.js';
    const { trim } = await loadAllocator();
    const kept = (() => Array.from({ length: 4000 }, () => Buffer.alloc(60_000, 1)).filter((_, index) => index % 50 === 49))();
    gc();
    gc();
    const before = process.memoryUsage.rss();
    trim();
    console.log(JSON.stringify({ given: before - process.memoryUsage.rss(), kept: kept.length }));`;
  const output = execFileSync(process.execPath, [
    '--expose-gc',
    '--no-concurrent-array-buffer-sweeping',
    '--input-type=module',
    '-e',
    program,
  ]);
  expect(JSON.parse(output).given).toBeGreaterThan(150 * MB);
});
