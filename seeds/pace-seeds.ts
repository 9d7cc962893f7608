import {
  concat,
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
/** A busier event loop makes every request late, and a host's rate allows no catching up. */
const MAX_LOOP_LOAD = 0.5;
const POLL_MS = 20;
/** A crawl that always has many links waiting must not shut new seeds out. */
const MAX_WAIT_MS = 250;
/** Under the time after which a stage counts as stalled. */
const MAX_WAIT_FOR_ROOM_MS = 60_000;
const ROOM_POLL_MS = 1000;

const waitWhile = (holds: () => Promise<boolean>, everyMs: number, mostMs: number): Observable<never> =>
  timer(0, everyMs).pipe(
    exhaustMap(() => holds().catch(() => false)),
    takeWhile(Boolean),
    takeUntil(timer(mostMs)),
    ignoreElements(),
  );

/**
 * Seeds and the links that pages give share one topic. A long list is let onto it only as fast as the frontier takes
 * it in, or the sites that have started would wait for their next links until the whole list was queued. While the
 * frontier is full, the list waits on its topic, where it takes no memory.
 */
export const paceSeeds = <Seed>(
  waitingLinks: () => Promise<number>,
  stop$: Observable<unknown>,
  isFrontierFull: () => Promise<boolean>,
  loopLoad: () => number = () => 0,
): MonoTypeOperatorFunction<Batch<Seed>> =>
  concatMap((batch) =>
    batch.values.length < SEEDS_A_BATCH
      ? of(batch)
      : concat(
          waitWhile(isFrontierFull, ROOM_POLL_MS, MAX_WAIT_FOR_ROOM_MS),
          waitWhile(
            async () => loopLoad() > MAX_LOOP_LOAD || (await waitingLinks()) > MAX_WAITING_LINKS,
            POLL_MS,
            MAX_WAIT_MS,
          ),
        ).pipe(takeUntil(stop$), endWith(batch)),
  );
