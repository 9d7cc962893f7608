// @module-tag slow
import { describe, expect, test } from 'vitest';
import { Keyring } from '../../egress/supply/keyring.ts';
import { readAnswer } from '../../egress/supply/provider.ts';
import { sourcesOf } from '../../egress/supply/sources.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { allTopics } from '../../schemas/topics.ts';
import { silentLog } from '../../support/log.ts';
import { gapsOf, reply } from '../support/virtual-crawl.ts';
import { BROKEN, PASSWORD, sitePages, virtualPool } from './virtual-pool.ts';

const KEY = 'k3y0fTheUser';
const API = `http://vendor.test/get?key=${KEY}&n={count}`;

/** Sells as many as it is asked for, and notes when. */
function vendor() {
  const soldAt = new Map();
  const provider = ({ url, at }) => {
    const count = Number(new URL(url).searchParams.get('n'));
    const hosts = Array.from({ length: count }, (_, index) => `p${soldAt.size + index}.test`);
    for (const host of hosts) soldAt.set(host, at);
    return reply(200, {}, hosts.map((host) => `user:${PASSWORD}@${host}:8080`).join('\r\n'));
  };
  return { soldAt, provider };
}
const callsOf = ({ hits }) => hits.filter(({ host }) => host.endsWith('vendor.test'));

describe('buying', () => {
  test('each address is probed before use and retired before its end, and no secret reaches a topic', async () => {
    const { soldAt, provider } = vendor();
    const pool = await virtualPool({ proxies: API, worker: { proxyTtl: '20s' }, provider });
    pool.seed(sitePages(2, 300));
    await pool.advance(66_000);
    expect(await pool.progress()).toMatchObject({ fetched: 600 });
    for (const { route, at, doneAt } of pool.pageHits()) {
      expect(route.password).toBe(PASSWORD);
      expect(at).toBeGreaterThanOrEqual(pool.probesOf(route.host)[2].doneAt);
      expect(doneAt).toBeLessThan(soldAt.get(route.host) + 18_000);
    }
    expect(
      pool
        .history('p0.test')
        .map(({ tier }) => tier)
        .join(),
    ).toMatch(/^warm.*hot,retired$/);
    expect(JSON.stringify(allTopics.map((topic) => pool.driver.read(topic)))).not.toMatch(RegExp(`${PASSWORD}|${KEY}`));
  });

  test('the stock follows demand, with headroom, and nothing is bought without work', async () => {
    const { soldAt, provider } = vendor();
    const pool = await virtualPool({ proxies: { from: API, maxRate: 5 }, provider });
    await pool.advance(30_000);
    expect(soldAt.size).toBe(0);
    // 50 requests a second fill ten addresses, and twenty while they are warm.
    pool.seed(sitePages(10, 250));
    await pool.advance(90_000);
    expect(await pool.progress()).toMatchObject({ fetched: 2500 });
    expect(soldAt.size).toBeGreaterThanOrEqual(13);
    expect(soldAt.size).toBeLessThanOrEqual(35);
    expect(Math.min(...gapsOf(callsOf(pool)))).toBeGreaterThanOrEqual(2000);
  });

  test('the budget holds, also for the next supplier, and a worker that is not the supplier buys nothing', async () => {
    const { soldAt, provider } = vendor();
    const pool = await virtualPool({ proxies: { from: API, ttl: '10s', price: 0.1, dailyBudget: 0.5 }, provider });
    pool.seed(sitePages(1, 1000));
    await pool.advance(3000);
    expect(soldAt.size).toBe(2);
    pool.driver.assign([]);
    await pool.advance(20_000);
    expect(soldAt.size).toBe(2);
    pool.driver.assign([0]);
    await pool.advance(120_000);
    expect(soldAt.size).toBe(5);
    expect(pool.warnings).toContain('The daily budget for provider vendor.test is spent');
  });

  test('a provider that sends errors with status 200 is reported and backed off from, while another sells', async () => {
    const { provider } = vendor();
    const pool = await virtualPool({
      proxies: [API.replace('//', '//broke.'), API],
      worker: { proxyTtl: '10s' },
      provider: (hit) =>
        hit.host.startsWith('broke') ? reply(200, {}, `{"code":7,"msg":"${KEY} has no credit"}`) : provider(hit),
    });
    pool.seed(sitePages(1, 100));
    await pool.advance(30_000);
    expect(await pool.progress()).toMatchObject({ fetched: 100 });
    expect(pool.warnings[0]).toBe('Provider broke.vendor.test sold nothing: it answered "7 *** has no credit"');
  });

  test('addresses that are all dead are bought ever more slowly', async () => {
    const pool = await virtualPool({ proxies: API, provider: vendor().provider, fault: () => BROKEN });
    pool.seed(sitePages(1, 1));
    await pool.advance(300_000);
    expect(gapsOf(callsOf(pool)).map((ms) => Math.floor(ms / 1000))).toEqual([2, 4, 8, 16, 32, 64, 128]);
  });
});

describe("a provider's answer", () => {
  const [source] = sourcesOf(workerSettings.parse({ proxies: API }));
  const route = { kind: 'http', host: '192.0.2.1', port: 80 };
  const other = { route: { ...route, host: '192.0.2.2' } };

  test.each([
    ['192.0.2.1:80<br>192.0.2.2:80', [{ route }, other]],
    ['192.0.2.1:80,192.0.2.2:80', [{ route }, other]],
    ['{"code":0,"data":{"count":1,"proxy_list":["192.0.2.1:80"]}}', [{ route }]],
    ['[{"ip":"192.0.2.1","port":80,"expire_time":"2030-01-01 00:00:00"}]', [{ route }]],
    ['{"data":[{"server":"192.0.2.1:80","ttl":60,"country":"DE"}]}', [{ route, expiresAt: 60_000, region: 'de' }]],
    ['{"host":"192.0.2.1","port":"80","expires_at":"2030-01-01T00:00:00Z"}', [{ route, expiresAt: Date.UTC(2030, 0) }]],
    [
      '{"next":"http://vendor.test:81/?page=2","results":[{"proxy_address":"192.0.2.1","port":80,"username":"u","password":"p"}]}',
      [{ route: { ...route, username: 'u', password: 'p' } }],
    ],
  ])('%s', (text, offers) => expect(readAnswer(text, source, 0)).toEqual({ offers }));

  test.each([
    '',
    'error:121',
    '<html><body>Sign in</body></html>',
    `ERROR(-1): key ${KEY} is wrong`,
    '{"code":113,"msg":"add 192.0.2.9:5000 to the whitelist"}',
    '{"success":false,"client":"192.0.2.9:5000"}',
    `192.0.2.1/80/user/${PASSWORD}`,
    'local:192.0.2.1',
  ])('%j is an error, told without secrets', (text) => {
    expect(readAnswer(text, source, 0).error).toMatch(RegExp(`^it(?!.*(${KEY}|${PASSWORD}))`));
  });
});

test("a bought route opens only on a worker that has the provider's URL and the secret", () => {
  const keyringOf = (proxies, secret) =>
    new Keyring(workerSettings.parse({ proxies, egress: { secret } }), silentLog, 0);
  const buyer = keyringOf(API, 'one');
  const route = { kind: 'http', host: 'p.test', port: 80, username: 'user', password: PASSWORD };
  const { address, terms } = buyer.bought({ route }, buyer.sources[0], 0);
  expect(Buffer.from(terms.sealed, 'base64').includes(PASSWORD)).toBe(false);
  expect(keyringOf(API, 'one').routeOf(address, terms)).toEqual(route);
  expect(keyringOf(API, 'two').routeOf(address, terms)).toBeUndefined();
  expect(keyringOf(API.replace(KEY, 'other'), 'one').routeOf(address, terms)).toBeUndefined();
});
