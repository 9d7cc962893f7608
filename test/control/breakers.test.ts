// @module-tag slow
import { describe, expect, test } from 'vitest';
import { afterVitals, TRICKLE, UNSTRAINED } from '../../control/worker-breaker.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { topics } from '../../schemas/topics.ts';
import { sleep } from '../../support/wait.ts';
import { stopTime } from '../support/topology-driver.ts';
import { gapsOf, plainSite, reply, virtualCrawl } from '../support/virtual-crawl.ts';
import { measure, simulate } from './simulation.ts';
import { failure } from './sites.ts';

const MINUTE = 60_000;
const downBetween =
  (from, to, fail) =>
  ({ at }) =>
    at >= from && at < to ? fail() : reply();
const refusedConnection = () => failure('connection-refused');
const ordinary = { maxRate: 2, maxConnections: 2 };

describe("a host's breaker", () => {
  test('opens after five minutes, spends no attempts while open, and closes when the host is back', async () => {
    stopTime();
    const site = downBetween(5000, 15 * MINUTE, refusedConnection);
    const run = await simulate({ 'a.test': site }, { pages: 400, job: ordinary });
    await run.driver.advance(5 * MINUTE);
    expect(measure(run, 'a.test', 4 * MINUTE, 5 * MINUTE).requests).toBeGreaterThan(20);
    await run.driver.advance(MINUTE);
    const lost = run.driver.read(topics.deadLetters).length;
    await run.driver.advance(20 * MINUTE);
    expect(measure(run, 'a.test', 6 * MINUTE, 15 * MINUTE).requests).toBeLessThan(8);
    expect(await run.progress()).toMatchObject({ state: 'done', fetched: 400 - lost, failed: lost });
    const reasons = run.driver.read(topics.rateDecisions).map(({ reason }) => reason);
    expect(reasons.filter((reason) => reason.startsWith('breaker'))).toEqual(['breaker-open', 'breaker-closed']);
  });

  test('stays open under the next owner, and gives up in the end', async () => {
    stopTime();
    const site = downBetween(5000, Infinity, refusedConnection);
    const first = await simulate({ 'a.test': site }, { pages: 400, job: ordinary });
    await first.driver.advance(10 * MINUTE);
    await first.driver.stop();
    const second = await virtualCrawl({ answer: plainSite(site), frontier: first.frontier });
    await second.driver.advance(20 * MINUTE);
    expect(second.hits.length).toBeLessThan(15);
    expect(second.driver.read(topics.deadLetters)).toEqual([]);
    await second.driver.advance(10 * MINUTE);
    expect(await second.progress()).toMatchObject({ state: 'done' });
    expect(second.driver.read(topics.deadLetters).at(-1)).toMatchObject({ reason: 'host-down' });
  });

  test("is not moved by failures of Weir's proxies", async () => {
    stopTime();
    const site = downBetween(5000, 6 * MINUTE, () => failure('proxy-error'));
    const run = await simulate({ 'a.test': site }, { pages: 30, job: ordinary });
    await run.driver.advance(6.5 * MINUTE);
    expect(run.driver.read(topics.rates)).toEqual([]);
    expect(await run.progress()).toMatchObject({ state: 'done', fetched: 30 });
  });
});

describe("a failure of Weir's own network", () => {
  test.each([
    ['that the system reports', () => failure('network-down')],
    ['that shows only as silence', () => sleep(5000).then(() => failure('timeout'))],
  ])('%s pauses the crawl and loses nothing', async (_, fail) => {
    stopTime();
    const site = downBetween(10_000, 7 * MINUTE, fail);
    const sites = Object.fromEntries(['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [`${name}.test`, site]));
    const run = await simulate(sites, { pages: 60, job: ordinary });
    await run.driver.advance(9 * MINUTE);
    const during = run.hits.filter(({ at }) => at > 20_000 && at < 7 * MINUTE);
    expect(Math.min(...gapsOf(during))).toBeGreaterThanOrEqual(2000);
    // Those that came before the evidence was enough.
    expect(run.driver.read(topics.fetches).filter(({ blame }) => blame === 'host').length).toBeLessThanOrEqual(4);
    expect(await run.progress()).toMatchObject({ state: 'done', fetched: 360 });
  });

  test('is not inferred from hosts that never answered', async () => {
    stopTime();
    const run = await virtualCrawl({ answer: () => failure('timeout') });
    run.seed(['a', 'b', 'c', 'd', 'e'].map((name) => `http://${name}.test/`));
    await run.driver.advance(MINUTE);
    expect(await run.progress()).toMatchObject({ state: 'done', failed: 5 });
  });
});

describe("a worker's breaker", () => {
  const well = { loopLagMs: 20, memoryShare: 0.5, cpuCores: 16 };
  function follow(readings, control = {}) {
    const settings = workerSettings.parse({ control });
    let breaker = UNSTRAINED;
    return readings.map((reading, second) => {
      breaker = afterVitals(breaker, { ...well, ...reading }, second * 1000, settings);
      return breaker.allowance;
    });
  }
  const lasting = (seconds, reading = {}) => Array(seconds).fill(reading);

  test('ignores busy cores, unless they have a ceiling', () => {
    expect(follow(lasting(30)).at(-1)).toBe(Infinity);
    expect(follow(lasting(30), { maxCpu: 2 }).at(-1)).toBe(TRICKLE);
  });

  test('ignores a short stall, opens on a lasting one, and recovers by steps', () => {
    const lag = { loopLagMs: 400 };
    expect(follow([...lasting(4, lag), {}, ...lasting(4, lag)])).toEqual(lasting(9, Infinity));
    expect(follow([...lasting(6, lag), ...lasting(7)]).slice(5)).toEqual([4, 8, 16, 32, 64, 128, 256, Infinity]);
  });

  test('cuts the intake of a worker that is short of memory to a trickle', async () => {
    stopTime();
    const site = () => sleep(1000).then(() => reply());
    const sites = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`${index}a.test`, site]));
    const run = await simulate(sites, { pages: 10, job: ordinary, worker: { control: { memoryLimit: '1MB' } } });
    await run.driver.advance(MINUTE);
    expect(run.hits.filter(({ at, doneAt }) => at <= 10_500 && doneAt > 10_500)).toHaveLength(TRICKLE);
    expect(await run.progress()).toMatchObject({ state: 'done', fetched: 100 });
  });
});

describe('retries', () => {
  test('are at most 30% of requests while new URLs wait', async () => {
    stopTime();
    const run = await simulate({ 'a.test': ({ path }) => reply(/[05]$/.test(path) ? 500 : 200) }, { pages: 400 });
    await run.driver.advance(5 * MINUTE);
    const fetches = run.driver.read(topics.fetches).filter(({ kind }) => kind === 'page');
    const whileWaiting = fetches.slice(
      0,
      fetches.findLastIndex(({ attempt }) => attempt === 1),
    );
    const share = whileWaiting.filter(({ attempt }) => attempt > 1).length / whileWaiting.length;
    expect(share).toBeLessThanOrEqual(0.3);
    expect(share).toBeGreaterThan(0.2);
    expect(await run.progress()).toMatchObject({ state: 'done', fetched: 320, failed: 80 });
  });

  test('of a block page wait long, slow the host, and end in review', async () => {
    stopTime();
    const wall = reply(
      200,
      { 'content-type': 'text/html', 'cf-mitigated': 'challenge' },
      '<title>Just a moment...</title>',
    );
    const run = await simulate({ 'a.test': () => wall }, { pages: 1 });
    await run.driver.advance(8 * MINUTE);
    const gaps = gapsOf(run.pageHits());
    expect(gaps).toHaveLength(3);
    for (const [index, gap] of gaps.entries()) {
      expect(gap).toBeGreaterThanOrEqual(10_000 * 2 ** index);
      expect(gap).toBeLessThan(61_000 * 2 ** index);
    }
    expect(run.driver.read(topics.rateDecisions)[0]).toMatchObject({ reason: 'refused' });
    expect(run.driver.read(topics.pages)).toEqual([]);
    expect(run.driver.read(topics.verdicts)).toMatchObject([
      { verdict: 'review', detail: expect.stringMatching(/^block-page: ./) },
    ]);
    expect(run.driver.read(topics.deadLetters)).toMatchObject([{ reason: 'block-page', history: { length: 4 } }]);
  });
});
