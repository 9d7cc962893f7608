import { request } from 'undici';
import { afterEach, expect, it, vi } from 'vitest';
import { type SiteSpec, startTestWeb, type TestWeb } from '../../testweb/test-web.ts';

const webs: TestWeb[] = [];
afterEach(() => Promise.all(webs.splice(0).map((web) => web.close())));

async function start(spec: SiteSpec, seed?: number) {
  const web = await startTestWeb({ seed, sites: [spec] });
  webs.push(web);
  return web.sites[0];
}

const textAt = async (url: string) => (await fetch(url)).text();

async function walk(home: string) {
  const pages = new Map([[home, '']]);
  for (const url of pages.keys()) {
    const response = await fetch(url);
    expect(response.status).toBe(200);
    const html = await response.text();
    pages.set(url, html);
    for (const [, href] of html.matchAll(/<a [^>]*href="([^"]*)"/g)) {
      const link = new URL(href, url).href;
      if (!pages.has(link)) pages.set(link, '');
    }
  }
  return pages;
}

it.each<[SiteSpec, number]>([
  [{ layout: 'linked', weight: 'full', gzip: true }, 25],
  [{ layout: 'listings', language: 'zh' }, 25 + 3 + 25],
  [{ layout: 'shop', language: 'de' }, 25 + 3],
])('links every page of %j, each with its marker', async (spec, total) => {
  const site = await start({ ...spec, pages: 25 });
  const pages = await walk(site.home);
  expect(pages.size).toBe(total);
  for (const [page, url] of site.pageUrls.entries()) expect(pages.get(url)).toContain(site.markerOf(page));
});

it('gives the same pages for one seed, and others for another', async () => {
  const sites = [await start({}, 7), await start({}, 7), await start({}, 8)];
  const [first, same, other] = await Promise.all(sites.map((site) => textAt(site.home)));
  expect(same).toBe(first);
  expect(other).not.toBe(first);
});

it.each(['en', 'de', 'zh', 'ja'] as const)(
  'writes %s pages that differ, apart from the duplicates asked for',
  async (language) => {
    const site = await start({ language, duplicateEvery: 3 });
    const articles = await Promise.all(
      site.pageUrls.slice(0, 3).map(async (url) => /<article>.*<\/article>/s.exec(await textAt(url))?.[0] ?? ''),
    );
    const shingles = (text: string) =>
      Array.from(text, (_, at) => text.slice(at, at + (/en|de/.test(language) ? 25 : 8)));
    const first = new Set(shingles(articles[0]));
    expect(shingles(articles[1]).filter((shingle) => first.has(shingle)).length / first.size).toBeLessThan(0.3);
    expect(articles[2]).toBe(articles[1]);
    expect(articles[0]).not.toMatch(/[{}]/);
  },
);

it('answers 304 until a product is revised', async () => {
  const site = await start({ layout: 'shop' });
  const first = await fetch(site.pageUrls[1]);
  expect(await first.text()).toContain(`"price":"${site.priceOf(1)}"`);
  const again = () => request(site.pageUrls[1], { headers: { 'if-none-match': first.headers.get('etag') ?? '' } });
  expect((await again()).statusCode).toBe(304);
  site.revise(1);
  expect(await (await again()).body.text()).toContain(`"price":"${site.priceOf(1)}"`);
});

it('lists its pages in a sitemap and a feed', async () => {
  const site = await start({ pages: 3, sitemap: true, feed: true, robots: 'User-agent: *\nDisallow: /x' });
  expect(await textAt(`${site.origin}/robots.txt`)).toBe(
    `User-agent: *\nDisallow: /x\nSitemap: ${site.origin}/sitemap.xml\n`,
  );
  expect(await textAt(`${site.origin}/sitemap.xml`)).toContain(`<loc>${site.pageUrls[2]}</loc>`);
  expect(await textAt(`${site.origin}/feed.xml`)).toContain(`<link>${site.pageUrls[2]}</link>`);
});

it('refuses what is over its capacity, takes new routes and records each hit', async () => {
  const site = await start({ capacity: 0.001, delayMs: 20 });
  site.routes['/odd'] = (_, response) => response.writeHead(418).end();
  await textAt(`${site.origin}/odd?a=1`);
  expect((await fetch(site.home)).headers.get('retry-after')).toBe('1');
  await vi.waitFor(() =>
    expect(site.hits).toMatchObject([
      { path: '/odd?a=1', status: 418 },
      { path: '/', status: 429 },
    ]),
  );
  expect(site.hits[0].doneAt - site.hits[0].at).toBeGreaterThan(10);
});
