// @module-tag slow
import { filter, NEVER, Subject } from 'rxjs';
import { describe, expect, test } from 'vitest';
import { topics } from '../../schemas/topics.ts';
import { sleep } from '../../support/wait.ts';
import { rateControl } from '../../topologies/rate-control.ts';
import { stopTime } from '../support/topology-driver.ts';
import { reply } from '../support/virtual-crawl.ts';
import { measure, seeded, simulate } from './simulation.ts';
import { connectionLimit, fixedWindow, flaky, queueing, tokenBucket, tooMany, unavailable } from './sites.ts';

const reasonsOf = (run) => run.driver.read(topics.rateDecisions).map(({ reason }) => reason);

async function crawlOne(site, seconds, options) {
  stopTime();
  const run = await simulate({ 'a.test': site }, options);
  await run.driver.advance(seconds * 1000);
  return { run, ...measure(run, 'a.test', 0, seconds * 1000) };
}

describe.each([
  ['halves', 10, 5],
  ['doubles', 5, 10],
])('a capacity that %s', (_, before, after) => {
  const capacity = (at) => (at < 60_000 ? before : after);

  test.each([
    ['a token bucket with Retry-After', tokenBucket(capacity, tooMany), 0.82],
    ['a token bucket with a bare 503', tokenBucket(capacity, unavailable), 0.88],
    ['a window of one second', fixedWindow(capacity, 1000), 0.72],
    ['a window of ten seconds', fixedWindow(capacity, 10_000), 0.85],
    ['a queue', queueing(capacity), 0.93],
    ['a queue with three servers', queueing(capacity, 3), 0.8],
  ])('is followed behind %s', async (_, site, share) => {
    const { rate, refused, slowdown } = await crawlOne(site, 120, { pages: 1000 });
    expect(rate).toBeGreaterThan(7.5 * share);
    expect(refused).toBeLessThan(0.02);
    expect(slowdown).toBeLessThan(1.8);
  });
});

test('a queue is found though the first answer was slow for another reason', async () => {
  const queue = queueing((at) => (at < 60_000 ? 6 : 12));
  let answers = 0;
  const { rate, slowdown } = await crawlOne(
    (hit) => queue(hit).then((page) => sleep(answers++ ? 0 : 600).then(() => page)),
    120,
  );
  expect(rate).toBeGreaterThan(8);
  expect(slowdown).toBeLessThan(1.5);
});

test('refusals grow rarer while the capacity stays the same', async () => {
  const { run } = await crawlOne(
    tokenBucket(() => 4, tooMany),
    600,
  );
  const late = measure(run, 'a.test', 300_000, 600_000);
  expect(late.refused).toBeLessThan(0.005);
  expect(late.rate).toBeGreaterThan(3.7);
});

test('a limit on connections is met with fewer connections', async () => {
  const random = seeded(2);
  const { run, rate, refused } = await crawlOne(
    connectionLimit(3, () => 200 + 200 * random()),
    120,
  );
  expect(rate).toBeGreaterThan(8.5);
  expect(refused).toBeLessThan(0.025);
  expect(reasonsOf(run)).toContain('too-many-connections');
});

test.each([
  ['500', () => reply(500), 9.5],
  ['503', unavailable, 7],
])('a random %s in a hundred does not collapse the rate', async (_, fail, least) => {
  const { rate } = await crawlOne(flaky(0.01, seeded(3), fail), 240, { job: { maxRate: 10 } });
  expect(rate).toBeGreaterThan(least);
});

test('errors above 5% halve the rate, until they stop', async () => {
  const failing = flaky(0.12, seeded(4), () => reply(500));
  const { run } = await crawlOne((hit) => (hit.at < 60_000 ? failing() : reply()), 150, { job: { maxRate: 10 } });
  expect(measure(run, 'a.test', 30_000, 60_000).requests / 30).toBeCloseTo(5, 0);
  expect(measure(run, 'a.test', 120_000, 150_000).rate).toBeGreaterThan(9.5);
  expect(reasonsOf(run)).toContain('errors');
});

test('a host that takes less than one request in a window is followed too', async () => {
  const { run } = await crawlOne(
    tokenBucket(
      () => 0.2,
      () => reply(429),
    ),
    1800,
  );
  const late = measure(run, 'a.test', 600_000, 1_800_000);
  expect(late.rate).toBeGreaterThan(0.17);
  expect(late.refused).toBeLessThan(0.03);
});

test('the rate comes back after an outage', async () => {
  const isDown = (at) => at > 20_000 && at < 80_000;
  const { run } = await crawlOne(({ at }) => (isDown(at) ? unavailable() : reply()), 170, { job: { maxRate: 10 } });
  expect(measure(run, 'a.test', 20_000, 80_000).requests).toBeLessThan(30);
  expect(measure(run, 'a.test', 150_000, 170_000).rate).toBeGreaterThan(9);
  expect(run.driver.read(topics.deadLetters)).toEqual([]);
});

test('answers that are slow at random, as behind one slow proxy of three, are no queue', async () => {
  const random = seeded(5);
  const site = () => sleep(random() < 1 / 3 ? 1000 : 100).then(() => reply());
  const { rate } = await crawlOne(site, 90, { job: { maxRate: 10 } });
  expect(rate).toBeGreaterThan(8.5);
});

test('a willing host reaches a high ceiling within seconds', async () => {
  const { run } = await crawlOne(() => sleep(40).then(() => reply()), 16, { job: { maxRate: 100 } });
  expect(measure(run, 'a.test', 0, 2000).rate).toBeGreaterThanOrEqual(7);
  expect(measure(run, 'a.test', 12_000, 16_000).rate).toBeGreaterThan(95);
});

describe('the rates table', () => {
  test('has no row for a host at an ordinary ceiling, whose windows still add up', async () => {
    const { run } = await crawlOne(() => reply(), 60, { pages: 50, job: { maxRate: 2, maxConnections: 2 } });
    expect(run.driver.read(topics.rates)).toEqual([]);
    const requests = run.driver.read(topics.hostWindows).reduce((sum, window) => sum + window.requests, 0);
    expect(requests).toBe(run.hits.length);
    expect(run.driver.unfinished).toBe(0);
  });

  test('loses the row of a host that has gone quiet', async () => {
    const { run } = await crawlOne(() => reply(), 60, { pages: 100 });
    expect(await run.context.bus.readTable(topics.rates)).toMatchObject([{ host: 'a.test' }]);
    await run.driver.advance(600_000);
    expect(await run.context.bus.readTable(topics.rates)).toEqual([]);
  });
});

test('without the stage the crawl goes on safely, and a new one picks up where it left off', async () => {
  // Two stages in turn. The second gets what the first never finished with, as a consumer group would give it.
  const unfinished = new Set();
  const inlet$ = new Subject();
  const relay = {
    name: 'relay',
    reads: [topics.fetches],
    build(input) {
      input.from(topics.fetches).subscribe(({ values }) => {
        const batch = { partition: 0, values, receipt: () => unfinished.delete(batch), abandon() {} };
        unfinished.add(batch);
        inlet$.next(batch);
      });
      return { output$: NEVER };
    },
  };
  const relayed = {
    ...rateControl,
    build(input, context) {
      input.from = (topic) => inlet$.pipe(filter(() => topic === topics.fetches));
      return rateControl.build(input, context);
    },
  };

  stopTime();
  const capacity = (at) => (at < 40_000 ? 10 : at < 130_000 ? 4 : 12);
  const run = await simulate({ 'a.test': tokenBucket(capacity, unavailable) }, { stages: [relay] });
  const first = await run.driver.add(relayed, run.context);
  await run.driver.advance(30_000);
  first.kill();
  const decisions = reasonsOf(run).length;
  await run.driver.advance(100_000);
  expect(reasonsOf(run)).toHaveLength(decisions);
  const alone = measure(run, 'a.test', 40_000, 130_000);
  expect(alone.rate).toBeGreaterThan(3.2);
  expect(alone.refused).toBeLessThan(0.03);

  await run.driver.add(relayed, run.context);
  for (const batch of [...unfinished]) inlet$.next(batch);
  await run.driver.advance(80_000);
  const back = measure(run, 'a.test', 180_000, 210_000);
  expect(back.rate).toBeGreaterThan(10.5);
  expect(back.refused).toBeLessThan(0.02);
  const starts = run.driver.read(topics.hostWindows).map(({ window_start }) => window_start);
  expect(new Set(starts).size).toBe(starts.length);
});
