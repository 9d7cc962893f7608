import { expect, test } from 'vitest';
import { stopTime } from '../support/topology-driver.ts';
import { gapsOf, pagesOn, reply, virtualCrawl } from '../support/virtual-crawl.ts';
import { BROKEN, exitsOf, listOf, proxiesNamed, sitePages, virtualPool } from './virtual-pool.ts';

const runsOf = (hits) => exitsOf(hits).filter((proxy, at, all) => proxy !== all[at - 1]);

test("shared: a site's requests spread over all addresses, and come no faster for that", async () => {
  const pool = await virtualPool({ proxies: listOf(proxiesNamed(4)) });
  pool.seed(sitePages(1, 100));
  await pool.advance(40_000);
  expect(pool.pageHits()).toHaveLength(100);
  expect(new Set(exitsOf(pool.pageHits())).size).toBe(4);
  expect(Math.min(...gapsOf(pool.pageHits()))).toBeGreaterThanOrEqual(200);
});

test('single-use: an address rests for the cooldown after each request', async () => {
  const hosts = proxiesNamed(3);
  const pool = await virtualPool({ proxies: listOf(hosts), job: { poolMode: 'single-use', poolCooldown: '10s' } });
  pool.seed(sitePages(2, 6));
  await pool.advance(70_000);
  expect(await pool.progress()).toMatchObject({ fetched: 12 });
  for (const host of hosts) {
    const own = pool.hits.filter((hit) => hit.route.host === host && hit.host !== 'probe.test');
    expect(own.length).toBeGreaterThan(3);
    expect(Math.min(...gapsOf(own))).toBeGreaterThanOrEqual(10_000);
  }
});

test('sticky: a site keeps its address, and moves at the third failure in a row', async () => {
  let refused;
  const pool = await virtualPool({
    proxies: listOf(proxiesNamed(5)),
    job: { poolMode: 'sticky' },
    fault: (proxy, { host }) => (host === 'site0.com' && proxy === refused ? BROKEN : undefined),
  });
  pool.seed(sitePages(2, 60));
  await pool.advance(6000);
  [refused] = exitsOf(pool.pageHits('site0.com'));
  await pool.advance(60_000);
  expect(await pool.progress()).toMatchObject({ fetched: 120 });
  expect(runsOf(pool.pageHits('site1.com'))).toHaveLength(1);
  expect(runsOf(pool.pageHits('site0.com'))).toHaveLength(2);
  expect(pool.pageHits().filter(({ status }) => status !== 200)).toHaveLength(3);
});

test('sticky: a session lasts at most 80% of a lifetime', async () => {
  let sold = 0;
  const pool = await virtualPool({
    proxies: { from: 'http://vendor.test/', ttl: '20s' },
    provider: () => reply(200, {}, `p${sold++}.test:80\np${sold++}.test:80`),
    job: { poolMode: 'sticky' },
  });
  pool.seed(sitePages(1, 300));
  await pool.advance(70_000);
  const proxies = runsOf(pool.pageHits());
  expect(proxies.length).toBeGreaterThanOrEqual(4);
  const first = pool.pageHits().filter(({ route }) => route.host === proxies[0]);
  expect(first.length).toBeGreaterThan(50);
  expect(first.at(-1).at - first[0].at).toBeLessThanOrEqual(16_000);
});

test('sub-pools: jobs find theirs by name, region or tag, and one that has none left borrows none', async () => {
  const pool = await virtualPool({
    proxies: [
      listOf(['any.test']),
      { from: listOf(['news.test']), pool: 'news' },
      { from: listOf(['de.test']), pool: 'europe', region: 'DE' },
      { from: listOf(['mobile.test']), pool: 'europe', tags: 'mobile' },
      { from: listOf(['dead.test']), pool: 'spent' },
    ],
    fault: (proxy) => (proxy === 'dead.test' ? BROKEN : undefined),
    jobs: { news: {}, german: { poolRegion: 'de' }, phones: { poolTag: 'mobile' }, starved: { pool: 'spent' } },
  });
  const jobs = ['default', 'news', 'german', 'phones', 'starved'];
  for (const job of jobs) pool.seed(pagesOn(`http://${job}.com`, 10), { job });
  await pool.advance(20_000);
  expect(jobs.map((job) => runsOf(pool.pageHits(`${job}.com`)))).toEqual([
    ['any.test'],
    ['news.test'],
    ['de.test'],
    ['mobile.test'],
    [],
  ]);
});

test('a job that names a pool sends nothing from a worker that has none', async () => {
  stopTime();
  const crawl = await virtualCrawl({ jobs: { default: {}, hidden: { pool: 'default' } } });
  crawl.seed(['http://open.com/']);
  crawl.seed(['http://hidden.com/'], { job: 'hidden' });
  await crawl.driver.advance(10_000);
  expect(new Set(crawl.hits.map(({ host }) => host))).toEqual(new Set(['open.com']));
});

test('when the pool is short, low-priority work waits first', async () => {
  const pool = await virtualPool({
    proxies: listOf(['only.test']),
    worker: { egress: { maxConnections: 1 } },
    latencyMs: 300,
  });
  pool.seed(sitePages(5, 20, 'low'), { priority: 0 });
  await pool.advance(10_000);
  pool.seed(sitePages(3, 10, 'high'), { priority: 5 });
  await pool.advance(60_000);
  const hosts = pool.pageHits().map(({ host }) => host);
  const isHigh = (host) => host.startsWith('high');
  // Five hosts against three would otherwise get some fifty requests in between.
  const between = hosts.slice(hosts.findIndex(isHigh), hosts.findLastIndex(isHigh)).filter((host) => !isHigh(host));
  expect(between.length).toBeLessThan(8);
  expect(hosts).toHaveLength(130);
});
