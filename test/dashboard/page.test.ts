import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { crawl, dashboard, query, setLive, status } from '../../dist/index.js';
import { launchBrowser, openTab } from '../support/browser.ts';
import { scratchFolder } from '../support/scratch.ts';
import { dashboardOf, eventually, serving } from '../support/watching.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';

const TOKEN = 'a-token-for-this-test';

vi.setConfig({ testTimeout: 240_000 });
let browser;

beforeAll(async () => {
  browser = await launchBrowser();
  return () => browser.close();
}, 120_000);

async function open(url, options) {
  const tab = await openTab(browser, url, options);
  onTestFinished(async () => {
    await tab.page.close();
    expect(tab.faults).toEqual([]);
  });
  return tab;
}

const placeOf = (folder) => ({ data: join(folder, 'weir-data'), env: {}, config: '/dev/null' });

/** Starts a crawl or a dashboard in this process, and opens its page. */
async function watch(start, options) {
  const stop = new AbortController();
  let ended;
  const url = await new Promise((resolve, reject) => {
    const log = { debug() {}, warn() {}, error() {}, info: (_, facts) => facts?.url && resolve(facts.url) };
    ended = start({ ...options, dashboard: 0, log, signal: stop.signal });
    ended.catch(reject);
  });
  onTestFinished(() => Promise.allSettled([stop.abort(), ended]));
  return { ...(await open(url)), ended, stop: () => stop.abort() };
}

const differing = (pairs) => pairs.filter(([shown, stored]) => shown !== String(stored));

test('during a crawl the page agrees with SQL, names failing hosts, and tells a suspension from a kill', async () => {
  let isDown = false;
  const refusing = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`/no/${n}`, serving('', 429)]));
  const dying = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [
      `/on/${n}`,
      (request, response) => (isDown ? request.socket.destroy() : serving('')(request, response)),
    ]),
  );
  const [quick, slow, busy, frail] = await webOf(
    { pages: 12, duplicateEvery: 4, routes: { '/broken': serving('', 500) } },
    { pages: 5000 },
    { pages: 1, routes: refusing },
    { pages: 1, routes: dying },
  );
  const weir = weirIn('embedded', { WEIR_DASHBOARD_TOKEN: TOKEN });
  const place = placeOf(weir.folder);
  const seeds = [quick.home, `${quick.origin}/broken`, slow.home];
  const run = weir.start('crawl', ...seeds, ...QUICKLY, '--max-rate', '5', '--retries', '0', '--dashboard', '0');
  const url = await dashboardOf(run);
  const { page, textOf, tile } = await open(url, { httpCredentials: { username: '', password: TOKEN } });
  const requested = [];
  page.on('request', (request) => requested.push(request.url()));

  const headlines = new Set();
  await eventually(async () => [...headlines.add(await textOf('#headline'))]).toContain('Healthy: crawling');
  expect([...headlines].filter((each) => !['Loading', 'Starting'].includes(each))).toEqual(['Healthy: crawling']);
  await eventually(async () => Number(await tile('Corpus'))).toBeGreaterThan(15);

  await setLive({ maxRate: 0.05 }, { ...place, host: slow.host });
  await eventually(async () => {
    const [backlog, [time, unit]] = [(await tile('Backlog')).replace(',', ''), (await tile('Time left')).split(' ')];
    return (time * { s: 1, min: 60, h: 3600 }[unit]) / (backlog / 0.05);
  }).toBeCloseTo(1, 1);

  // With the long site paused the crawl stays alive, and its figures stand still.
  await setLive({ paused: true }, { ...place, host: slow.host });
  await eventually(() => textOf('#notes')).toContain(`paused is true on ${slow.host}`);
  await eventually(async () => {
    const [sql] = await query(
      `SELECT count() AS requests, countIf(outcome NOT IN ('error', 'refused')) AS good,
         countIf(host = '${quick.host}') AS quick, (SELECT count() FROM corpus) AS documents,
         (SELECT count() FROM verdicts) AS handled, (SELECT count() FROM origins) - handled AS backlog FROM fetches`,
      place,
    );
    return differing([
      [await tile('Corpus'), sql.documents],
      [await tile('Backlog'), sql.backlog],
      [await tile('Success'), `${Math.floor((sql.good * 1000) / sql.requests) / 10}%`],
      [await textOf('[data-tile="Success"] small:last-child'), `of ${sql.requests} requests`],
      [await textOf('.step:first-child b'), sql.handled],
      [await textOf('#hosts tbody tr:first-child td:nth-child(-n+3)'), `${quick.host}|${sql.quick}|1`],
      [await textOf('.losses a'), '1 failed|3 duplicate'],
    ]);
  }).toEqual([]);
  await page.locator('#hosts tr', { hasText: slow.host }).getByRole('link', { name: 'Plot' }).click();
  await eventually(() => textOf('#host-pace')).toContain('no requests: the host is paused');

  const urlsOn = ({ origin }, routes) => Object.keys(routes).map((path) => origin + path);
  await weir.run('seed', ...urlsOn(busy, refusing), ...urlsOn(frail, dying));
  isDown = true;
  await eventually(() => textOf('#headline')).toBe('Trouble: 2 hosts are failing');
  expect(await page.getAttribute('#health', 'class')).toContain('trouble');
  await eventually(() => textOf(`#hosts tr:has-text("${busy.host}") .trouble`)).toMatch(
    /^http-429, [\d.]+% of the last/,
  );
  await eventually(() => textOf(`#hosts tr:has-text("${frail.host}") .trouble`)).toMatch(
    /^connection-\w+, [\d.]+% of the last/,
  );
  expect(await textOf('#alerts')).toMatch(new RegExp(`${busy.host}: http-429, and \\d+% of its last`));
  expect(requested.filter((each) => !each.startsWith(url))).toEqual([]);

  run.child.kill('SIGSTOP');
  await eventually(() => textOf('#health')).toMatch(/^Weir does not answer.*These figures are \d+ s old.*suspended/s);
  run.child.kill('SIGKILL');
  await eventually(() => textOf('#health')).toMatch(/killed.*run weir dashboard --data \S+weir-data$/s);

  const later = await watch(dashboard, place);
  await eventually(() => later.textOf('#headline')).toMatch(
    /^Killed, or cut off without a word, with \d+ URLs queued$/,
  );
  await eventually(() => later.textOf('#runs .badge')).toBe('Killed, or cut off without a word');
});

test('each end of a crawl says what it was, with the final figures, and stays in the history', async () => {
  const [site, large] = await webOf({ pages: 30 }, { pages: 5000 });
  const place = placeOf(scratchFolder());
  const options = { ...place, allowNet: '127.0.0.0/8', threads: 1, maxRate: 5 };
  async function expectEnd({ textOf, tile, ended }, headline) {
    await ended;
    await eventually(() => textOf('#headline')).toMatch(headline);
    const [{ documents }] = await query('SELECT count() AS documents FROM corpus', place);
    expect(await tile('Corpus')).toBe(String(documents));
    expect(await textOf('#come-back code')).toBe(`weir dashboard --data ${place.data}`);
    expect((await status(place)).account.headline).toBe(await textOf('#headline'));
  }

  await expectEnd(await watch(crawl, { ...options, seeds: [site.home] }), /^Finished$/);

  const limited = await watch(crawl, { ...options, seeds: [large.home], maxPages: 60, maxRate: 3 });
  await eventually(() => limited.textOf('[data-tile="Time left"]')).toMatch(/\b[12]?\d s\s+until the page limit/);
  expect(await limited.textOf('[data-tile="Completion"]')).toContain('of the 60 allowed');
  await expectEnd(limited, /^Stopped at its page limit, with \d+ URLs queued$/);

  const interrupted = await watch(crawl, { ...options, maxPages: 5000 });
  await eventually(() => interrupted.textOf('#headline')).toBe('Healthy: crawling');
  interrupted.stop();
  await expectEnd(interrupted, /^Interrupted, with \d+ URLs queued$/);
  expect(await interrupted.textOf('#runs .badge')).toBe('Interrupted|Stopped at its page limit|Finished');
});

test('a crawl of one seed that is down is in trouble, while it runs and after', async () => {
  const [site] = await webOf({ pages: 1, routes: { '/robots.txt': serving('', 503) } });
  const options = {
    ...placeOf(scratchFolder()),
    allowNet: '127.0.0.0/8',
    threads: 1,
    control: { robotsGiveUp: '12s' },
  };
  const { page, textOf, tile, ended } = await watch(crawl, { ...options, seeds: [site.home] });
  await eventually(() => textOf('#headline')).toBe(`Trouble: ${site.host} is failing (http-503)`);
  await ended;
  await eventually(() => textOf('#headline')).toBe(`Nothing could be fetched: ${site.host} failed (http-503)`);
  expect([await page.title(), await tile('Completion')]).toEqual(['⚠ Weir', '–']);
});
