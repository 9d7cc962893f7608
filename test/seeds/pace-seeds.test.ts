import { from, ReplaySubject } from 'rxjs';
import { afterEach, expect, test, vi } from 'vitest';
import { paceSeeds } from '../../seeds/pace-seeds.ts';

afterEach(() => vi.useRealTimers());

test('a long list waits for the frontier, but not for long, nor at a stop, and a short one never does', async () => {
  vi.useFakeTimers();
  const stop$ = new ReplaySubject();
  const passed = [];
  let waiting = 50_000;
  from([1, 2000, 2001, 2002, 2003].map((length) => ({ values: Array.from({ length }) })))
    .pipe(paceSeeds(async () => waiting, stop$))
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
