/**
 * A seed list is often sorted by site, so a small site can stand behind 100,000 seeds of a large one. A host can use
 * only its first few seeds at once, so the rest are held back while the list is read on, and every site starts early.
 */
import { LRUCache } from 'lru-cache';
import pTimeout from 'p-timeout';
import { hostOf } from '../support/hosts.ts';
import type { SeedInput } from './parse-seed.ts';

const FIRST_SEEDS = 200;
/** About 40 MB. Past it, the oldest go on. */
export const MAX_HELD_SEEDS = 200_000;
/** A pipe may stay quiet for hours, and what is held must not wait for it. */
const QUIET_MS = 200;

export async function* inFairOrder(batches: AsyncIterable<SeedInput[]>): AsyncIterable<SeedInput[]> {
  const counts = new LRUCache<string, number>({ max: 10_000 });
  const goesFirst = ({ url, priority = 0 }: SeedInput) => {
    const host = hostOf(url);
    const count = (counts.get(host) ?? 0) + 1;
    counts.set(host, count);
    return count <= FIRST_SEEDS || priority > 0;
  };
  const held: SeedInput[][] = [];
  let heldSeeds = 0;
  const release = () => {
    const batch = held.shift() ?? [];
    heldSeeds -= batch.length;
    return batch;
  };

  const source = batches[Symbol.asyncIterator]();
  try {
    for (;;) {
      const next = source.next();
      const isQuiet = held.length > 0 && !(await pTimeout(next, { milliseconds: QUIET_MS, message: false }));
      while (isQuiet && held.length > 0) yield release();
      const { done, value } = await next;
      if (done) break;
      const [first, rest]: [SeedInput[], SeedInput[]] = [[], []];
      for (const seed of value) (goesFirst(seed) ? first : rest).push(seed);
      if (first.length > 0) yield first;
      if (rest.length > 0) held.push(rest);
      for (heldSeeds += rest.length; heldSeeds > MAX_HELD_SEEDS; ) yield release();
    }
    yield* held;
  } finally {
    // A read of a quiet pipe may still be open, and closing would wait for it.
    source.return?.().catch(() => {});
  }
}
