import { Subject } from 'rxjs';
import { beforeEach, expect, test, vi } from 'vitest';
import { batch } from '../../operators/batch.ts';
import { stopTime } from '../support/topology-driver.ts';

beforeEach(stopTime);

test('a batch leaves when it is heavy, old, released or last, and no timer runs while idle', () => {
  const [source, release$, batches] = [new Subject(), new Subject(), []];
  source
    .pipe(batch({ maxWaitMs: 100, maxWeight: 10, weigh: Number, release$ }))
    .subscribe((items) => batches.push(items));
  source.next(4);
  source.next(6);
  expect(vi.getTimerCount()).toBe(0);
  source.next(1);
  vi.advanceTimersByTime(99);
  source.next(2);
  vi.advanceTimersByTime(1);
  source.next(3);
  release$.next();
  release$.next();
  source.next(5);
  source.complete();
  expect(batches).toEqual([[4, 6], [1, 2], [3], [5]]);
});
