import { expect, test } from 'vitest';
import { inFairOrder, MAX_HELD_SEEDS } from '../../seeds/fair-order.ts';

const seedsOn = (host, count, from = 0) =>
  Array.from({ length: count }, (_, page) => ({ url: `https://${host}/${from + page}`, bare: false, metadata: {} }));

async function* listOf(...batches) {
  yield* batches;
}

async function urlsOf(batches) {
  const urls = [];
  for await (const batch of batches) for (const { url } of batch) urls.push(url);
  return urls;
}

test('a small site, and a seed with a priority, do not wait behind a large site, which keeps its order', async () => {
  const large = seedsOn('large.test', 5000);
  const urgent = { ...seedsOn('large.test', 1, 9000)[0], priority: 1 };
  const urls = await urlsOf(
    inFairOrder(listOf(large.slice(0, 2500), large.slice(2500), [urgent], seedsOn('b.test', 1))),
  );
  expect(urls.slice(200, 202)).toEqual([urgent.url, 'https://b.test/0']);
  expect(urls.toSpliced(200, 2)).toEqual(large.map(({ url }) => url));
});

test('what is held back is bounded', async () => {
  let read = 0;
  async function* endless() {
    for (read = 1000; ; read += 1000) yield seedsOn('large.test', 1000, read);
  }
  let given = 0;
  for await (const batch of inFairOrder(endless())) {
    given += batch.length;
    expect(read - given).toBeLessThanOrEqual(MAX_HELD_SEEDS);
    if (given > 5000) break;
  }
});

test('nothing waits for a pipe that has gone quiet', async () => {
  async function* pipe() {
    yield seedsOn('large.test', 1000);
    await new Promise(() => {});
  }
  let given = 0;
  for await (const batch of inFairOrder(pipe())) {
    given += batch.length;
    if (given === 1000) break;
  }
  expect(given).toBe(1000);
});
