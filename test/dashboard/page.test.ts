import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { article, dashboardOf, eventually, serving } from '../support/watching.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';

const MARKUP = '<img src=x onerror="document.title=1"><b id="injected">Bold</b>';
const TOKEN = 'a-token-for-this-test';
const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

async function openPage() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  const browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--no-first-run', ...OFFLINE] });
  onTestFinished(() => browser.close());
  return browser.newPage({ httpCredentials: { username: '', password: TOKEN } });
}

test('during a crawl the page agrees with SQL, and shows crawled markup as text', { timeout: 240_000 }, async () => {
  const title = MARKUP.replaceAll('<', '&lt;');
  const routes = { '/markup': serving(article(1, title)), '/broken': serving('', 500) };
  const [quick, slow] = await webOf({ pages: 12, duplicateEvery: 4, routes }, { pages: 5000 });
  const weir = weirIn('embedded', { WEIR_DASHBOARD_TOKEN: TOKEN });
  const seeds = [quick.home, `${quick.origin}/markup`, `${quick.origin}/broken`, slow.home];
  const crawl = weir.start('crawl', ...seeds, ...QUICKLY, '--max-rate', '5', '--retries', '0', '--dashboard', '0');
  const [url, page] = await Promise.all([dashboardOf(crawl), openPage()]);
  const [faults, requested] = [[], []];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => requested.push(request.url()));
  await page.goto(url);
  const textOf = (selector) =>
    page
      .locator(selector)
      .allInnerTexts()
      .then((texts) => texts.join('|'));
  const tile = (name) => textOf(`[data-tile="${name}"] strong`);

  await eventually(() => textOf('#headline')).toBe('Healthy: crawling');
  await eventually(async () => Number(await tile('Corpus'))).toBeGreaterThan(15);
  await eventually(() => tile('Time left')).toMatch(/\d/);

  // With the long site paused the crawl stays alive, and its figures stand still.
  await weir.run('set', 'paused=true', '--host', slow.host);
  await eventually(() => textOf('#notes')).toBe(`paused is true on ${slow.host}`);
  await eventually(async () => {
    const [sql] = await weir.sql(`SELECT count() AS requests, countIf(outcome NOT IN ('error', 'refused')) AS good,
      countIf(host = '${quick.host}') AS quick, (SELECT count() FROM corpus) AS documents,
      (SELECT count() FROM verdicts) AS handled, (SELECT count() FROM origins) - handled AS backlog FROM fetches`);
    const pairs = [
      [await tile('Corpus'), sql.documents],
      [await tile('Backlog'), sql.backlog],
      [await tile('Success'), `${Math.floor((sql.good * 1000) / sql.requests) / 10}%`],
      [await textOf('[data-tile="Success"] small:last-child'), `of ${sql.requests} requests`],
      [await textOf('.step:first-child b'), sql.handled],
      [await textOf('#hosts tbody tr:first-child td:nth-child(-n+3)'), `${quick.host}|${sql.quick}|1`],
      [await textOf('.losses button'), '1 failed|3 duplicate'],
    ];
    return pairs.filter(([shown, stored]) => shown !== String(stored));
  }).toEqual([]);

  await page.getByRole('button', { name: slow.host, exact: true }).click();
  await eventually(() => textOf('#host-pace')).toBe('Now no requests: the host is paused');

  await page.fill('#page-search', 'onerror');
  await eventually(() => textOf('#pages td:nth-child(2)')).toBe(MARKUP);
  await page.click('#pages button');
  await eventually(() => textOf('#story')).toContain(MARKUP);
  expect(await textOf('#story pre')).toContain('marker1');
  expect(await page.locator('#injected, img[src="x"]').count()).toBe(0);
  expect(await page.title()).toBe('Weir');
  await page.keyboard.press('Escape');

  await page.fill('#page-search', '');
  await page.getByRole('button', { name: '3 duplicate' }).click();
  await eventually(() => textOf('#pages .badge')).toBe('duplicate|duplicate|duplicate');
  await page.getByRole('button', { name: 'Dead letters' }).click();
  await eventually(() => textOf('#pages .badge')).toBe('http-500');

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await background()).not.toBe(light);
  expect(requested.filter((each) => !each.startsWith(url))).toEqual([]);
  expect(faults).toEqual([]);

  crawl.child.kill('SIGKILL');
  await eventually(() => textOf('#headline')).toBe('Weir does not answer');
});
