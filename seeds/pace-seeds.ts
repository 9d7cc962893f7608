import {
  concatMap,
  endWith,
  exhaustMap,
  ignoreElements,
  type MonoTypeOperatorFunction,
  type Observable,
  of,
  takeUntil,
  takeWhile,
  timer,
} from 'rxjs';
import type { Batch } from '../operators/map-batch.ts';

/** A smaller batch is no part of a long list, and never waits. */
export const SEEDS_A_BATCH = 500;
const MAX_WAITING_LINKS = 500;
const POLL_MS = 20;
/** A crawl that always has many links waiting must not shut new seeds out. */
const MAX_WAIT_MS = 250;

/**
 * Seeds and the links that pages give share one topic. A long list is let onto it only as fast as the frontier takes
 * it in, or the sites that have started would wait for their next links until the whole list was queued.
 */
export const paceSeeds = <Seed>(
  waitingLinks: () => Promise<number>,
  stop$: Observable<unknown>,
): MonoTypeOperatorFunction<Batch<Seed>> =>
  concatMap((batch) =>
    batch.values.length < SEEDS_A_BATCH
      ? of(batch)
      : timer(0, POLL_MS).pipe(
          exhaustMap(() => waitingLinks().catch(() => 0)),
          takeWhile((waiting) => waiting > MAX_WAITING_LINKS),
          takeUntil(timer(MAX_WAIT_MS)),
          takeUntil(stop$),
          ignoreElements(),
          endWith(batch),
        ),
  );
