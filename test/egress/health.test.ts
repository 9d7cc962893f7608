// @module-tag slow
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { topics } from '../../schemas/topics.ts';
import { pagesOn, reply } from '../support/virtual-crawl.ts';
import { BROKEN, exitsOf, listOf, listText, peakOpen, proxiesNamed, sitePages, virtualPool } from './virtual-pool.ts';

const MINUTE = 60_000;
const tiersOf = (history) => history.map(({ tier }) => tier).filter((tier, at, all) => tier !== all[at - 1]);

describe('tiers', () => {
  test('a new address earns the hot tier, and one that fails its probe carries nothing', async () => {
    const pool = await virtualPool({
      proxies: listOf(['good.test', 'dead.test']),
      fault: (proxy) => (proxy === 'dead.test' ? BROKEN : undefined),
    });
    pool.seed(sitePages(1, 40));
    await pool.advance(MINUTE);
    expect(tiersOf(pool.history('good.test'))).toEqual(['warm', 'hot']);
    expect(pool.history('good.test').at(-1).score).toBeGreaterThan(90);
    expect(pool.history('dead.test')[0]).toMatchObject({ tier: 'cold', reason: 'failed a probe (proxy-error)' });
    expect(new Set(exitsOf(pool.pageHits()))).toEqual(new Set(['good.test']));
    expect(pool.hits.filter(({ route }) => !route)).toEqual([]);
  });

  test('one that passes probes and loses requests is banned, cools for ten minutes, and comes back warm', async () => {
    let broken = false;
    const pool = await virtualPool({
      proxies: listOf(['good.test', 'bad.test']),
      fault: (proxy, { host }) => (broken && proxy === 'bad.test' && host !== 'probe.test' ? BROKEN : undefined),
    });
    pool.seed(sitePages(4, 700));
    await pool.advance(29_900);
    broken = true;
    await pool.advance(2 * MINUTE);
    const ban = pool.history('bad.test').at(-1);
    expect(ban).toMatchObject({ tier: 'banned', reason: expect.stringContaining('twice running below 40') });
    expect(pool.warnings).toEqual([expect.stringContaining('Banned http://bad.test:8080')]);

    await pool.advance(11 * MINUTE);
    expect(tiersOf(pool.history('bad.test'))).toEqual(['warm', 'hot', 'warm', 'banned', 'warm']);
    expect(pool.history('bad.test').at(-1).scored_at - ban.scored_at).toBeGreaterThanOrEqual(10 * MINUTE);
    expect(await pool.progress()).toMatchObject({ fetched: 2800, failed: 0 });
  });

  test('an idle address is probed every five minutes', async () => {
    const pool = await virtualPool({ proxies: listOf(['p.test']) });
    await pool.advance(11 * MINUTE);
    expect(pool.probesOf('p.test').map(({ at }) => Math.round(at / MINUTE))).toEqual([0, 0, 0, 5, 10]);
  });
});

describe('losing addresses', () => {
  test('when half the pool dies at once, no page is lost and the rest keep their quotas and tiers', async () => {
    const hosts = proxiesNamed(10);
    const dead = new Set();
    const pool = await virtualPool({
      proxies: listOf(hosts),
      fault: (proxy) => (dead.has(proxy) ? BROKEN : undefined),
      worker: { egress: { maxConnections: 2 } },
      latencyMs: 200,
    });
    pool.seed(sitePages(20, 130));
    await pool.advance(32_000);
    for (const host of hosts.slice(5)) dead.add(host);
    await pool.advance(MINUTE);

    expect(await pool.progress()).toMatchObject({ fetched: 2600, failed: 0 });
    expect(hosts.map(pool.tierOf)).toEqual([...Array(5).fill('hot'), ...Array(5).fill('cold')]);
    for (const host of hosts.slice(0, 5))
      expect(peakOpen(pool.pageHits().filter(({ route }) => route.host === host))).toBe(2);
    const failures = pool.pageHits().filter(({ status }) => status !== 200);
    expect(failures.length).toBeGreaterThanOrEqual(5);
    expect(failures.length).toBeLessThanOrEqual(20);
  });

  test('a pool that fails all at once waits, says so, and is back soon after the outage', async () => {
    let down = false;
    const hosts = proxiesNamed(4);
    const pool = await virtualPool({ proxies: listOf(hosts), fault: () => (down ? BROKEN : undefined) });
    pool.seed(sitePages(3, 50));
    await pool.advance(3000);
    down = true;
    await pool.advance(2 * MINUTE);
    expect(hosts.map(pool.tierOf)).toEqual(Array(4).fill('banned'));
    expect(pool.warnings).toContainEqual(expect.stringMatching(/^Waiting for an address.*0 of 4 work/));
    down = false;
    await pool.advance(MINUTE);
    expect(await pool.progress()).toMatchObject({ fetched: 150, failed: 0 });
    for (const host of hosts) expect(pool.tierOf(host)).toMatch(/hot|warm/);
  });

  test('an empty list waits and says so, and follows the file as it changes', async () => {
    const file = listOf([]);
    const pool = await virtualPool({ proxies: file });
    pool.seed(sitePages(1, 3));
    await pool.advance(10_000);
    expect(pool.hits).toEqual([]);
    expect(pool.warnings).toContainEqual(expect.stringMatching(/^Waiting for an address.*it is empty/));
    writeFileSync(file, listText(['first.test']));
    await pool.advance(10_000);
    expect(await pool.progress()).toMatchObject({ fetched: 3 });
    writeFileSync(file, listText(['second.test']));
    await pool.advance(5000);
    expect([pool.tierOf('first.test'), pool.tierOf('second.test')]).toEqual(['retired', 'warm']);
  });
});

describe('blame', () => {
  test("one site's refusal costs an address that site only", async () => {
    const pool = await virtualPool({
      proxies: listOf(proxiesNamed(3)),
      page: ({ host, route }) => reply(host === 'site0.com' && route.host === 'p0.test' ? 403 : 200),
    });
    pool.seed(sitePages(2, 150));
    await pool.advance(70_000);
    const throughIt = (site) => exitsOf(pool.pageHits(site)).filter((proxy) => proxy === 'p0.test').length;
    expect(await pool.progress()).toMatchObject({ fetched: 300 });
    expect(throughIt('site0.com')).toBe(1);
    expect(throughIt('site1.com')).toBeGreaterThan(15);
    expect(pool.tierOf('p0.test')).toBe('hot');
  });

  test('a 403 is tried from two other addresses and then stands, at once on a site that forbids everything', async () => {
    const pool = await virtualPool({ proxies: listOf(proxiesNamed(10)), page: () => reply(403) });
    pool.seed(['http://one.com/', ...pagesOn('http://all.com', 30)]);
    await pool.advance(MINUTE);
    expect(new Set(exitsOf(pool.pageHits('one.com'))).size).toBe(3);
    expect(pool.pageHits('one.com')).toHaveLength(3);
    expect(pool.pageHits('all.com').length).toBeLessThan(45);
    expect(pool.driver.read(topics.verdicts).filter(({ value }) => value === 403)).toHaveLength(31);
  });

  test.each([
    ['hangs up', BROKEN],
    ['times out', { reason: 'timeout', detail: 'no answer' }],
    ['answers 502', reply(502)],
    ['answers 407', { reason: 'proxy-auth', detail: 'HTTP 407' }],
  ])('a site that always %s is given up on, and takes no address down with it', async (_, failure) => {
    const hosts = proxiesNamed(4);
    const pool = await virtualPool({
      proxies: listOf(hosts),
      page: ({ host }) => (host === 'dead.com' ? failure : reply()),
    });
    pool.seed([...pagesOn('http://dead.com', 2), ...sitePages(1, 200)]);
    await pool.advance(15 * MINUTE);
    expect(await pool.progress()).toMatchObject({ state: 'done', fetched: 200, failed: 2 });
    expect(pool.pageHits('dead.com').length).toBeLessThanOrEqual(2 * 6);
    for (const host of hosts)
      expect(
        pool
          .history(host)
          .map(({ tier }) => tier)
          .join(),
      ).not.toMatch(/cold|banned/);
  });

  test("a proxy's own 402 is not taken for a site's answer, or for a missing robots.txt", async () => {
    const pool = await virtualPool({
      proxies: listOf(proxiesNamed(3)),
      fault: (proxy, { host, path }) => {
        if (proxy === 'p0.test' && host !== 'probe.test') return reply(402);
        return path === '/robots.txt' ? reply(200, {}, 'User-agent: *\nDisallow: /0') : undefined;
      },
    });
    pool.seed(sitePages(20, 10));
    await pool.advance(MINUTE);
    expect(await pool.progress()).toMatchObject({ state: 'done', fetched: 180 });
    expect(pool.pageHits().filter(({ path }) => path === '/0')).toEqual([]);
    expect(pool.tierOf('p0.test')).not.toBe('hot');
  });

  test('wrong credentials spend no attempt of any URL', async () => {
    const pool = await virtualPool({
      proxies: listOf(proxiesNamed(3)),
      fault: () => ({ reason: 'proxy-auth', detail: 'HTTP 407' }),
    });
    pool.seed(sitePages(1, 3));
    await pool.advance(20 * MINUTE);
    expect(await pool.progress()).toMatchObject({ state: 'crawling', failed: 0 });
    expect(pool.warnings).toContainEqual(expect.stringMatching(/^Waiting.*proxy-auth/));
  });

  test('wrong credentials are named though the probe passes', async () => {
    const fault = (_, { host }) => (host === 'probe.test' ? undefined : { reason: 'proxy-auth', detail: 'HTTP 407' });
    const pool = await virtualPool({ proxies: listOf(['p.test']), fault });
    pool.seed(sitePages(1, 1));
    await pool.advance(5000);
    expect(pool.warnings).toEqual([expect.stringContaining('http://p.test:8080 refuses its login')]);
  });

  test('a gateway is not banned for the failures of its exits', async () => {
    let sent = 0;
    const pool = await virtualPool({
      proxies: { from: listOf(['gate.test']), gateway: true },
      fault: () => (++sent % 6 === 0 ? BROKEN : undefined),
      page: () => reply(sent % 11 === 0 ? 403 : 200),
    });
    pool.seed(sitePages(1, 400));
    await pool.advance(3 * MINUTE);
    expect(await pool.progress()).toMatchObject({ fetched: 400, failed: 0 });
    expect(tiersOf(pool.history('gate.test')).join()).not.toMatch(/cold|banned/);
  });
});
