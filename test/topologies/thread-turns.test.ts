import { beforeEach, expect, test, vi } from 'vitest';
import { sleep } from '../../support/wait.ts';
import { ThreadTurns } from '../../topologies/parse/thread-turns.ts';
import { stopTime } from '../support/topology-driver.ts';

beforeEach(stopTime);

/** Offers batches without end to at most four threads, and gives how many ran at once. */
async function threadsUsed({ least = 1, callers = 4, batchMs = 50, spareCores, seconds = 5 }) {
  const turns = new ThreadTurns(least, 4, () => () => spareCores);
  let [running, most, isOver] = [0, 0, false];
  async function work() {
    most = Math.max(most, ++running);
    await sleep(batchMs);
    running--;
  }
  const calling = Array.from({ length: callers }, async () => {
    while (!isOver) await turns.during(work);
  });
  await vi.advanceTimersByTimeAsync(seconds * 1000);
  const used = most;
  isOver = true;
  await vi.runAllTimersAsync();
  await Promise.all(calling);
  return used;
}

test.each([
  ['stays with one thread while the cores are busy', { spareCores: 0.2 }, 1],
  ['stays with one thread while no batch waits', { spareCores: 3, callers: 1 }, 1],
  ['adds as many threads as cores are idle', { spareCores: 2, seconds: 1.5 }, 3],
  ['adds no more than the most', { spareCores: 16, callers: 9 }, 4],
  ['adds a thread past a slow page, though the cores are busy', { spareCores: 0, batchMs: 30_000, seconds: 2.5 }, 2],
  ['has the threads that the user asked for at once', { least: 3, spareCores: 0, seconds: 0.1 }, 3],
])('the parse stage %s', async (_, load, threads) => {
  expect(await threadsUsed(load)).toBe(threads);
});
