import { from, NEVER, ReplaySubject } from 'rxjs';
import { afterEach, expect, test, vi } from 'vitest';
import { Job } from '../../jobs/job.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { isFrontierFull } from '../../runtime/full-frontier.ts';
import { paceSeeds } from '../../seeds/pace-seeds.ts';

afterEach(() => vi.useRealTimers());

test('a long list waits for the frontier, but not for long, nor at a stop, and a short one never does', async () => {
  vi.useFakeTimers();
  const stop$ = new ReplaySubject();
  const passed = [];
  let waiting = 50_000;
  from([1, 2000, 2001, 2002, 2003].map((length) => ({ values: Array.from({ length }) })))
    .pipe(
      paceSeeds(
        async () => waiting,
        stop$,
        async () => false,
      ),
    )
    .subscribe(({ values }) => {
      passed.push(values.length);
      waiting = 50_000;
    });

  await vi.advanceTimersByTimeAsync(200);
  expect(passed).toEqual([1]);
  waiting = 0;
  await vi.advanceTimersByTimeAsync(50);
  expect(passed).toEqual([1, 2000]);
  await vi.advanceTimersByTimeAsync(250);
  expect(passed).toEqual([1, 2000, 2001]);
  stop$.next();
  expect(passed).toEqual([1, 2000, 2001, 2002, 2003]);
});

test('while the frontier is full, a long list passes one batch a minute', async () => {
  vi.useFakeTimers();
  let [passed, isFull] = [0, true];
  from(Array(5).fill({ values: Array(500) }))
    .pipe(
      paceSeeds(
        async () => 0,
        NEVER,
        async () => isFull,
      ),
    )
    .subscribe(() => passed++);

  await vi.advanceTimersByTimeAsync(150_000);
  expect(passed).toBe(2);
  isFull = false;
  await vi.advanceTimersByTimeAsync(1100);
  expect(passed).toBe(5);
});

test.each([
  ['short of memory, with plenty to fetch', 1, 100_000, {}, true],
  ['with memory to spare', 2 ** 50, 100_000, {}, false],
  ['with little to fetch', 1, 99_999, {}, false],
  ['whose queued URLs are paused', 1, 100_000, { paused: true }, false],
])('whether the frontier is full, for a worker %s', async (_, memoryLimit, queued, record, isFull) => {
  const job = new Job({ ...newJobRecord('news', {}, 0), ...record });
  const frontier = { totals: async () => ({ groups: { 'ready/news': queued }, counters: {} }) };
  const jobs = { names: ['news'], get: () => job };
  expect(await isFrontierFull({ frontier, jobs, settings: { control: { memoryLimit } } })).toBe(isFull);
});

test('a long list gives way to a busy event loop, but still moves', async () => {
  vi.useFakeTimers();
  let [load, passed] = [0.9, 0];
  from(Array(10).fill({ values: Array(500) }))
    .pipe(
      paceSeeds(
        async () => 0,
        NEVER,
        async () => false,
        () => load,
      ),
    )
    .subscribe(() => passed++);

  await vi.advanceTimersByTimeAsync(600);
  expect(passed).toBe(2);
  load = 0.1;
  await vi.advanceTimersByTimeAsync(100);
  expect(passed).toBe(10);
});
