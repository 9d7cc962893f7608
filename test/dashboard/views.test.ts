import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { withSession } from '../../api/session.ts';
import { dashboard, query } from '../../dist/index.js';
import { launchBrowser, openTab } from '../support/browser.ts';
import { eventually } from '../support/watching.ts';
import { LONG_TEXT, MARKUP, RIVER, storeCrawl } from './stored-crawl.ts';

vi.setConfig({ testTimeout: 120_000 });
let [place, url, browser] = [];

beforeAll(async () => {
  place = { data: mkdtempSync(join(tmpdir(), 'weir-views-')), env: {}, config: '/dev/null' };
  await withSession(place, 'writer', ({ backends }) => storeCrawl(backends.warehouse));
  const stop = new AbortController();
  let served;
  const listening = new Promise((onListening) => {
    served = dashboard({ ...place, dashboard: 0, signal: stop.signal, onListening });
  });
  [url, browser] = await Promise.all([listening, launchBrowser()]);
  return async () => {
    await browser.close();
    stop.abort();
    await served;
    rmSync(place.data, { recursive: true });
  };
}, 120_000);

async function open(address, options) {
  const tab = await openTab(browser, url + address, options);
  onTestFinished(async () => {
    await tab.page.close();
    expect(tab.faults).toEqual([]);
  });
  return tab;
}

test('the address holds the job, the span, the search and the open page, and Back undoes each', async () => {
  const { page, textOf, tile } = await open('#job=news');
  const [{ documents }] = await query("SELECT count() AS documents FROM corpus WHERE job = 'news'", place);
  await eventually(() => tile('Corpus')).toBe(String(documents));
  await page.selectOption('#span', '1h');
  await page.getByRole('link', { name: 'Pages' }).click();
  await page.fill('#page-search', '/文章/长江');
  await eventually(() => textOf('#pages a')).toBe('http://a.test/文章/长江');
  await page.click('#pages a');
  await eventually(() => textOf('#story pre')).toBe(LONG_TEXT);

  await page.reload();
  await eventually(() => textOf('#story')).toContain(RIVER);
  const values = () => Promise.all(['#job', '#span', '#page-search'].map((control) => page.inputValue(control)));
  expect(await values()).toEqual(['news', '1h', '/文章/长江']);
  await page.goBack();
  await eventually(() => page.isVisible('#detail')).toBe(false);
  await page.goBack();
  await eventually(() => page.locator('#pages a').count()).toBe(7);
  expect(await values()).toEqual(['news', '1h', '']);
  await page.goBack();
  await eventually(() => page.isVisible('#tiles')).toBe(true);
});

test('a reason in the funnel leads to its pages, which say why in words and keep crawled markup as text', async () => {
  const { page, textOf } = await open('');
  await page.getByRole('link', { name: '1 duplicate' }).click();
  await eventually(() => textOf('#pages td:nth-child(4)')).toBe(
    'Another document has the same text: http://a.test/mill',
  );
  await page.fill('#page-search', 'alte Brücke');
  await eventually(() => textOf('#pages td:nth-child(2)')).toBe(MARKUP);
  await page.click('#pages a');
  await eventually(() => textOf('#story')).toContain(MARKUP);
  expect(await page.locator('#injected, img[src="x"]').count()).toBe(0);
  await page.keyboard.press('Escape');
  await eventually(() => page.url()).not.toContain('open=');
});

test('a list and its dialog give the same local time', async () => {
  const { page, textOf } = await open('#view=pages&search=long+river', { timezoneId: 'Asia/Tokyo' });
  await eventually(() => textOf('#pages td:last-child')).toBe('2026-03-02 21:00:00');
  await page.click('#pages a');
  await eventually(() => textOf('#story')).toContain('2026-03-02 21:00:00 GMT+9');
});

test('in a narrow, dark window, a host that failed before the span can be read, and leads to its story', async () => {
  const { page, textOf } = await open('#span=2m', { viewport: { width: 390, height: 800 }, colorScheme: 'dark' });
  await eventually(() => textOf('#hosts tbody tr:first-child')).toMatch(
    /^down\.test.*connection-refused, 100% of the last 3/s,
  );
  const isCut = (cell) => cell.scrollWidth > cell.clientWidth;
  expect(await page.locator('#hosts td:first-child').first().evaluate(isCut)).toBe(false);
  expect(await page.locator('html').evaluate(isCut)).toBe(false);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(16, 19, 24)');
  await page.locator('#hosts').getByRole('link', { name: 'down.test' }).click();
  await eventually(() => textOf('#story')).toContain('3 connection-refused');
});

test('a refresh leaves the keyboard on its control, though the figure on it changes', async () => {
  const { page, textOf } = await open('#job=shop');
  const drop = (id) => {
    const row = { id, job: 'shop', url: `http://b.test/${id}`, verdict: 'no-text', decided_at: Date.now() };
    return withSession(place, 'reader', ({ backends }) => backends.warehouse.insert('verdicts_rows', [row]));
  };
  await drop('one');
  await page.getByRole('link', { name: '1 no-text' }).focus();
  await drop('two');
  await eventually(() => textOf(':focus')).toBe('2 no-text');
});
