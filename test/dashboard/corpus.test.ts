import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { withSession } from '../../dist/api/session.js';
import { dashboard, report, seed } from '../../dist/index.js';
import { storePages } from '../support/archived.ts';
import { launchBrowser, openTab } from '../support/browser.ts';
import { article, eventually, serving } from '../support/watching.ts';
import { CRAWLED, storeCorpus } from './stored-corpus.ts';
import { MARKUP } from './stored-crawl.ts';

vi.setConfig({ testTimeout: 180_000, hookTimeout: 180_000 });
const NARROW_AND_DARK = { viewport: { width: 390, height: 800 }, colorScheme: 'dark' };
const NEWS = "FROM corpus WHERE job = 'news'";
let [folder, place, browser, warehouse] = [];

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'weir-corpus-'));
  place = { data: join(folder, 'data'), env: {}, config: '/dev/null' };
  const closing = new AbortController();
  let closed;
  // This session keeps the warehouse's process up for all the others.
  warehouse = await new Promise((opened, failed) => {
    const hold = ({ backends }) => Promise.all([opened(backends.warehouse), once(closing.signal, 'abort')]);
    closed = withSession(place, 'writer', hold).catch(failed);
  });
  const pages = [article(1, 'Kept'), ...[2, 3, 4].map((n) => article(n, `Held ${n}`, 47))];
  await storePages(Object.fromEntries(pages.map((html, n) => [`http://a.test/${n}`, html])), place);
  await seed({ ...place, job: 'news', seeds: ['http://site0.test/'], scores: { quality: { min: 0.2 } } });
  await storeCorpus(warehouse);
  browser = await launchBrowser();
  return async () => {
    await browser.close();
    closing.abort();
    await closed;
    rmSync(folder, { recursive: true });
  };
});

const sql = async (query) => (await warehouse.select(query)).map(Object.values);

async function open(url, options) {
  const tab = await openTab(browser, url, options);
  onTestFinished(async () => {
    await tab.page.close();
    expect(tab.faults).toEqual([]);
  });
  const numberIn = (text) => Number(text.replaceAll(',', ''));
  /** The label and the two numbers of each line of a card. */
  async function lines(card) {
    const cells = await tab.page
      .locator(`[data-card="${card}"] :is(tbody tr, summary)`)
      .evaluateAll((rows) =>
        rows.map((row) => [...row.children].map((cell) => (cell.querySelector('b') ?? cell).textContent)),
      );
    return cells.map(([label, ...numbers]) => [label, ...numbers.map(numberIn)]);
  }
  const figures = (...names) =>
    Promise.all(names.map(async (name) => numberIn(await tab.textOf(`[data-figure="${name}"] strong`))));
  return { ...tab, lines, figures };
}

const sizesBy = (key, rest) => sql(`SELECT ${key} AS key, count() AS n, sum(token_count) ${NEWS} GROUP BY key ${rest}`);
const sumOf = (lines) => [1, 2].map((column) => lines.reduce((sum, line) => sum + line[column], 0));

async function expectContentsOfSql({ lines, figures }) {
  const [[documents, tokens, sites]] = await sql(`SELECT count(), sum(token_count), uniqExact(host) ${NEWS}`);
  await eventually(() => figures('Documents', 'Tokens', 'Sites')).toEqual([documents, tokens, sites]);
  for (const card of ['languages', 'sites', 'lengths', 'score-quality', 'published', 'fetched'])
    expect(sumOf(await lines(card)), card).toEqual([documents, tokens]);

  const names = { en: 'English (en)', de: 'German (de)', zh: 'Chinese (zh)', '': 'Unknown' };
  const languages = await sizesBy('language', 'ORDER BY n DESC, key');
  expect(await lines('languages')).toEqual(languages.map(([code, ...size]) => [names[code] ?? code, ...size]));
  expect(await lines('sites')).toEqual([
    ...(await sizesBy('host', 'ORDER BY n DESC, key LIMIT 12')),
    [`${sites - 12} other sites`, expect.any(Number), expect.any(Number)],
  ]);
  expect(await lines('fetched')).toEqual(await sizesBy('toString(toDate(fetched_at))', 'ORDER BY key DESC'));
  for (const [card, label, condition] of [
    ['lengths', '200 to 499', 'word_count BETWEEN 200 AND 499'],
    ['score-quality', '0.9 to 1.0', "scores['quality'] >= 0.9"],
    ['score-edu', '0.0 to 0.1', "mapContains(scores, 'edu') AND scores['edu'] < 0.1"],
    ['published', '2024', 'toYear(published_at) = 2024'],
    ['published', 'No date', 'published_at IS NULL'],
  ]) {
    const [size] = await sql(`SELECT count(), sum(token_count) ${NEWS} AND ${condition}`);
    expect(await lines(card)).toContainEqual([label, ...size]);
  }

  const removed = "count() AS n, sum(JSONExtractUInt(page, 'token_count')) FROM verdicts WHERE job = 'news'";
  expect(await lines('filters')).toEqual(
    await sql(`SELECT verdict, ${removed} AND verdict != 'kept' GROUP BY verdict ORDER BY n DESC`),
  );
  const groups = await sql(`SELECT detail, ${removed} AND verdict LIKE '%duplicate' GROUP BY detail ORDER BY n DESC`);
  const urls = new Map(await sql(`SELECT id, url ${NEWS}`));
  expect(await lines('duplicates')).toEqual(
    groups.map(([id, ...size]) => [decodeURI(urls.get(id)).replaceAll(' ', '%20'), ...size]),
  );
}

async function expectBoundOfSql({ page, figures, textOf }, bound) {
  const score = "scores['quality']";
  const [expected] = await sql(`SELECT countIf(${score} >= ${bound}), sumIf(token_count, ${score} >= ${bound}),
    countIf(${score} < ${bound}), (SELECT count() FROM verdicts WHERE verdict = 'low-score' AND value >= ${bound}) ${NEWS}`);
  const shown = () => figures('Documents that stay', 'Tokens that stay', 'Documents that go', 'May come back');
  await eventually(shown).toEqual(expected);
  expect(parse(await textOf('.setting'))).toEqual({ jobs: { news: { scores: { quality: { min: bound } } } } });

  const scoreOf = new Map(
    await sql(`SELECT id, ${score} ${NEWS} UNION ALL SELECT id, value FROM verdicts WHERE verdict = 'low-score'`),
  );
  async function distancesOn(side) {
    const ids = await page.locator(`.${side} .sample`).evaluateAll((cards) => cards.map(({ dataset }) => dataset.id));
    return ids.map((id) => Math.round((scoreOf.get(id) - bound) * 100));
  }
  const fourWithin = (least, most) => Array(4).fill(expect.toSatisfy((each) => each >= least && each <= most));
  await eventually(() => distancesOn('above')).toEqual(fourWithin(0, 3));
  await eventually(() => distancesOn('below')).toEqual(fourWithin(-4, -1));
}

async function expectOnlyText({ page, textOf }) {
  await page.locator('summary', { hasText: 'blocked-keyword' }).click();
  await eventually(() => page.locator('details[open] .excerpt').allTextContents()).toEqual([CRAWLED, CRAWLED]);
  expect(await textOf('details[open] .reason')).toContain(MARKUP);
  expect(await page.locator('[data-card="random"] h4').first().textContent()).toContain(CRAWLED);
  expect(await page.locator('#injected, img[src="x"], a[href^="http"]').count()).toBe(0);
}

const isTooWide = (page) => page.locator('html').evaluate((root) => root.scrollWidth > root.clientWidth);

describe('the report', () => {
  test('agrees with SQL, moves a bound, keeps crawled markup as text, and loads nothing', async () => {
    const out = join(folder, 'news.html');
    const [[documents, tokens]] = await sql(`SELECT count(), sum(token_count) ${NEWS}`);
    expect(await report({ ...place, job: 'news', out })).toEqual({
      documents,
      tokens,
      bytes: readFileSync(out).length,
    });
    const tab = await open(pathToFileURL(out).href, NARROW_AND_DARK);
    const { page } = tab;
    await expectContentsOfSql(tab);
    await expectOnlyText(tab);
    expect(await page.locator('[data-card="random"] .sample').count()).toBe(24);

    await page.getByRole('button', { name: 'quality' }).click();
    await expectBoundOfSql(tab, 0.2);
    for (const bound of [0.57, 0.1]) {
      await page.getByRole('slider').fill(String(bound));
      await expectBoundOfSql(tab, bound);
    }
    expect(await isTooWide(page)).toBe(false);
    expect(await page.title()).toBe('Weir corpus report');
    expect(await page.evaluate(() => performance.getEntriesByType('resource'))).toEqual([]);
  });

  test('is refused a job that does not exist, and the name of a corpus', async () => {
    await expect(report({ ...place, job: 'nwes', out: join(folder, 'a.html') })).rejects.toThrow('nwes');
    await expect(report({ ...place, out: join(folder, 'corpus.jsonl') })).rejects.toThrow('must end in .html');
  });
});

describe('the dashboard', () => {
  let [reading, reviewing] = [];

  beforeAll(async () => {
    const stop = new AbortController();
    const served = [];
    const serve = (options) =>
      new Promise((onListening, failed) =>
        served.push(dashboard({ ...place, ...options, dashboard: 0, signal: stop.signal, onListening }).catch(failed)),
      );
    [reading, reviewing] = await Promise.all([serve(), serve({ reviewing: true })]);
    return () => Promise.all([stop.abort(), ...served]);
  });

  const verdictOf = async (id) => (await sql(`SELECT verdict FROM verdicts WHERE id = '${id}'`))[0][0];
  const isInCorpus = async (id) => (await sql(`SELECT id FROM corpus WHERE id = '${id}'`)).length === 1;
  const decisionCount = async () => (await sql('SELECT count() FROM reviews_rows'))[0][0];

  async function rejectionAt(server) {
    const [[id]] = await sql("SELECT id FROM verdicts WHERE verdict = 'review'");
    return `${server}api/review?${new URLSearchParams({ action: 'reject', job: 'default', id })}`;
  }

  test('the corpus view agrees with SQL, and its samples are text that can be read to the end', async () => {
    const tab = await open(`${reading}#view=corpus&job=news`, NARROW_AND_DARK);
    const { page, textOf } = tab;
    await expectContentsOfSql(tab);
    await expectOnlyText(tab);
    expect(await isTooWide(page)).toBe(false);

    const first = await textOf('[data-card="random"] h4');
    await eventually(async () => {
      await page.getByRole('button', { name: 'Show others' }).click();
      return textOf('[data-card="random"] h4');
    }).not.toBe(first);
    await page.selectOption('#job', '');
    await eventually(() => tab.figures('Documents')).toEqual((await sql('SELECT count() FROM corpus'))[0]);
    await page.getByRole('button', { name: 'Read all' }).first().click();
    await eventually(() => textOf('#story pre')).toMatch(/Here it ends\.$/);
  });

  test('a bound moves by keyboard, agrees with SQL, and is held in the address', async () => {
    const tab = await open(`${reading}#view=bounds&job=news&score=quality&bound=0.28`);
    await expectBoundOfSql(tab, 0.28);
    await tab.page.getByRole('slider').press('ArrowRight');
    await expectBoundOfSql(tab, 0.29);
    await eventually(() => tab.page.url()).toContain('bound=0.29');
    expect(await tab.page.locator('input:focus').count()).toBe(1);
    await tab.page.reload();
    await expectBoundOfSql(tab, 0.29);
  });

  test('with reviewing off, pages can be read and nothing can be decided', async () => {
    const { page, textOf } = await open(`${reading}#view=review&job=default`);
    await eventually(() => textOf('.off')).toContain('weir dashboard --reviewing');
    await eventually(() => textOf('#reader h4')).toMatch(/^Held/);
    await page.keyboard.press('a');
    const { status } = await fetch(await rejectionAt(reading), { method: 'POST', headers: { 'weir-review': '1' } });
    expect([status, await decisionCount()]).toEqual([405, 0]);
  });

  test('with reviewing on, a page on another site cannot decide', async () => {
    const other = createServer(serving('<title>Another site</title><form method="post"></form>'));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => other.close().closeAllConnections());
    const url = await rejectionAt(reviewing);
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    for (const host of ['localhost', '127.0.0.1']) {
      await page.goto(`http://${host}:${other.address().port}/`);
      const requests = [{}, { method: 'POST', mode: 'no-cors' }, { method: 'POST', headers: { 'weir-review': '1' } }];
      await page.evaluate(
        ([url, requests]) => Promise.allSettled(requests.map((each) => fetch(url, each))),
        [url, requests],
      );
      const answered = page.waitForResponse((response) => response.request().isNavigationRequest());
      await page.locator('form').evaluate((form, action) => Object.assign(form, { action }).submit(), url);
      expect((await answered).status()).toBe(403);
      await page.waitForURL(url);
    }
    expect(await decisionCount()).toBe(0);
  });

  test('one key decides a held or a sampled page, the corpus follows, and one key undoes it', async () => {
    const { page, figures, textOf } = await open(`${reviewing}#view=review&job=default`, NARROW_AND_DARK);
    const shown = () => page.locator('#reader[aria-busy="false"]').getAttribute('data-id');
    async function press(key, tally) {
      const id = await shown();
      await page.keyboard.press(key);
      await eventually(() => figures('Held', 'Accepted', 'Rejected')).toEqual(tally);
      const decisions = "countIf(decision = 'accepted'), countIf(decision = 'rejected') FROM reviews";
      expect(await sql(`SELECT (SELECT count() FROM verdicts WHERE verdict = 'review'), ${decisions}`)).toEqual([
        tally,
      ]);
      return id;
    }
    await eventually(() => figures('Held')).toEqual([3]);
    const accepted = await press('a', [2, 1, 0]);
    const rejected = await press('r', [1, 1, 1]);
    expect([await isInCorpus(accepted), await verdictOf(rejected)]).toEqual([true, 'rejected']);
    expect(await isTooWide(page)).toBe(false);
    await press('u', [2, 1, 0]);
    await eventually(shown).toBe(rejected);
    await press('u', [3, 0, 0]);
    await eventually(shown).toBe(accepted);
    expect([await isInCorpus(accepted), await verdictOf(accepted)]).toEqual([false, 'review']);

    await page.getByRole('link', { name: 'Sample of the corpus' }).click();
    await eventually(() => textOf('#reader h4')).toBe('Kept');
    const sampled = await press('r', [3, 0, 1]);
    expect(await isInCorpus(sampled)).toBe(false);
    await page.reload();
    await page.locator('.recent').getByRole('button', { name: 'Undo' }).click();
    await eventually(() => isInCorpus(sampled)).toBe(true);
  });
});
