import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { MODES, QUICKLY, urlsOf, webOf, weirIn } from '../support/weir.ts';

const PATIENTLY = { timeout: 90_000, interval: 300 };
const example = (name) => [
  '--config',
  fileURLToPath(new URL(`../../examples/${name}.yaml`, import.meta.url)),
  ...QUICKLY,
];

async function stop({ child, ended }) {
  child.kill('SIGINT');
  await ended;
}

test('the multilingual corpus keeps its languages only', { timeout: 120_000 }, async () => {
  const sites = await webOf(
    ...['en', 'de', 'zh', 'ja'].map((language) => ({ language, layout: 'listings', pages: 6 })),
  );
  const weir = weirIn('embedded');
  const { status } = await weir.run('crawl', ...example('multilingual-corpus'), ...sites.map(({ home }) => home));
  expect(status).toBe(0);
  const articles = weir.read('multilingual.jsonl').filter(({ url }) => url.includes('/articles/'));
  expect(urlsOf(articles)).toEqual(
    sites
      .slice(0, 3)
      .flatMap(({ pageUrls }) => pageUrls)
      .sort(),
  );
});

describe.each(MODES)('%s', { timeout: 180_000 }, (mode) => {
  test('the news feed adds, corrects and withdraws stories, and skips old ones', async () => {
    const [site] = await webOf({ layout: 'listings', pages: 4 });
    const [corrected, gone, old, late] = site.pageUrls;
    const dates = new Map([
      [corrected, Date.now()],
      [gone, Date.now()],
      [old, 1e12],
    ]);
    const item = ([url, at]) => `<item><link>${url}</link><pubDate>${new Date(at).toUTCString()}</pubDate></item>`;
    site.routes['/'] = (_, response) =>
      response.end('<html><link rel="alternate" type="application/rss+xml" href="/feed">');
    site.routes['/feed'] = (_, response) =>
      response.end(`<rss version="2.0"><channel>${[...dates].map(item).join('')}</channel></rss>`);

    const weir = weirIn(mode);
    const crawl = weir.start('crawl', ...example('news-feed'), '--revisit', '300ms', site.home);
    const statusesOf = (url) => site.hits.filter(({ path }) => site.origin + path === url).map(({ status }) => status);
    await vi.waitFor(() => expect([corrected, gone].map((url) => statusesOf(url)[1])).toEqual([304, 304]), PATIENTLY);
    const [first] = await vi.waitUntil(async () => {
      const rows = await weir.sql(`SELECT id, text FROM corpus WHERE url = '${corrected}'`);
      return rows.length > 0 && rows;
    }, PATIENTLY);

    site.revise(0);
    site.routes['/articles/1'] = (_, response) => response.writeHead(410).end();
    dates.set(late, Date.now()).set(corrected, Date.now()).set(gone, Date.now());
    await vi.waitFor(() => {
      expect(statusesOf(corrected).filter((status) => status === 200)).toHaveLength(2);
      expect([statusesOf(gone).at(-1), statusesOf(late)[0]]).toEqual([410, 200]);
    }, PATIENTLY);
    await stop(crawl);

    const documents = weir.read('news.jsonl');
    expect(urlsOf(documents)).toEqual([corrected, late]);
    const second = documents.find(({ id }) => id === first.id);
    expect(second.text).not.toBe(first.text);
    expect(await weir.sql("SELECT url FROM verdicts WHERE verdict = 'gone'")).toEqual([{ url: gone }]);
    expect(statusesOf(old)).toEqual([]);
  });

  test('daily prices are read in each run, and the job can be paused, resumed and removed', async () => {
    const [shop] = await webOf({ layout: 'shop', pages: 4 });
    shop.routes['/products/3'] = (_, response) => response.writeHead(404).end();
    const weir = weirIn(mode);
    const jobs = async () => JSON.parse((await weir.run('jobs', '--json')).stdout);
    const prices = async () =>
      (
        await weir.sql(
          `SELECT DISTINCT JSONExtractFloat(fields, 'price') AS price FROM items WHERE url = '${shop.pageUrls[0]}'`,
        )
      )
        .map(({ price }) => price.toFixed(2))
        .sort();

    const crawl = weir.start('crawl', ...example('daily-prices'), shop.home);
    const before = shop.priceOf(0);
    await vi.waitFor(
      async () => expect(await jobs()).toMatchObject([{ state: 'scheduled', completion: 0.8 }]),
      PATIENTLY,
    );
    await stop(crawl);
    expect(await prices()).toEqual([before]);

    shop.revise(0);
    const again = weir.start('crawl', ...example('daily-prices'), '--schedule', '*/5 * * * * *');
    await vi.waitFor(async () => expect(await prices()).toEqual([before, shop.priceOf(0)].sort()), PATIENTLY);
    await stop(again);

    for (const [verb, listed] of [
      ['pause', [{ state: 'paused' }]],
      ['resume', [{ job: 'prices' }]],
      ['remove', []],
    ]) {
      expect(await weir.run('jobs', verb, 'prices')).toMatchObject({ status: 0 });
      expect(await jobs()).toMatchObject(listed);
    }
    expect(await weir.run('jobs', 'pause', 'prices')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no job'),
    });
  });
});
