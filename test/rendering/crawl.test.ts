import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { crawl, doctor, explain, query } from '../../dist/index.js';
import { tellRendering } from '../../monitor/explain/tell-rendering.ts';
import { writeProse } from '../../testweb/prose.ts';
import { startTestProxy } from '../../testweb/proxy.ts';
import { seededRandom } from '../../testweb/random.ts';
import { watchedBrowser } from '../support/browser.ts';
import { scratchFolder } from '../support/scratch.ts';
import { articleOf } from '../support/site.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';

const MAX_RATE = 5;

const file = (type, body) => (_, response) => response.writeHead(200, { 'content-type': type }).end(body);
const shellWith = (script) => file('text/html', `<div id="app"></div><script>${script}</script>`);
const pathsOf = ({ hits }) => hits.map(({ path }) => path);

function docsifySite() {
  const markdown = (number, links) => {
    const { title, paragraphs } = writeProse('en', seededRandom(number), `marker${number}`);
    return file('text/markdown', `# ${title}\n\n${paragraphs.join('\n\n')}\n\n## See also\n\n${links}`);
  };
  const start = '<script>$docsify = { loadSidebar: true, subMaxLevel: 2 }</script><script src="docsify.js"></script>';
  const routes = {
    '/': file('text/html', `<!doctype html><meta charset="utf-8"><div id="app"></div>${start}`),
    '/docsify.js': file('text/javascript', readFileSync('node_modules/docsify/dist/docsify.min.js')),
    '/_sidebar.md': file('text/markdown', '- [Home](/)\n- [Guide](guide.md)'),
    '/README.md': markdown(1, '[Guide](guide.md#see-also)'),
    '/guide.md': markdown(2, '[Details](deep/details.md)'),
    '/deep/details.md': markdown(3, '[Home](/)'),
  };
  return { pages: 0, routes };
}

/** Its text comes only once it has asked for much else, some of it from `guarded`. */
function greedySite(guarded) {
  const many = Array.from({ length: 12 }, (_, index) => `/data${index}`);
  const urls = JSON.stringify([...many, '/private/data', '/to-private', '/to-guarded', `${guarded}/data`]);
  const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();
  const routes = {
    '/': shellWith(`Promise.allSettled(${urls}.map((url) => fetch(url, { mode: 'no-cors' })))
      .then(async () => app.innerHTML = await (await fetch('/text')).text())`),
    '/to-private': redirect('/private/target'),
    '/to-guarded': redirect(`${guarded}/target`),
    '/text': file('text/html', articleOf(4)),
  };
  return { pages: 0, routes, robots: 'User-agent: *\nDisallow: /private/' };
}

test("a docsify site gives each page once, and the browser keeps the plain client's rules", async () => {
  const [guarded] = await webOf({ address: '127.9.0.1' });
  const sites = await webOf(docsifySite(), greedySite(guarded.origin), { pages: 3, weight: 'full' });
  const [docs, greedy] = sites;
  const proxy = await startTestProxy({ sites: [...sites, guarded] });
  onTestFinished(proxy.close);
  const folder = scratchFolder();
  const browser = watchedBrowser(folder);
  writeFileSync(join(folder, 'proxies.txt'), proxy.url);
  const place = { data: join(folder, 'data'), env: {} };
  await crawl({
    ...place,
    seeds: sites.map(({ home }) => home),
    render: 'auto',
    browser: browser.program,
    proxies: join(folder, 'proxies.txt'),
    allowNet: ['127.20.0.0/16'],
    maxRate: MAX_RATE,
    threads: 1,
  });
  await vi.waitFor(() => expect(browser.processes()).toBe(0), 30_000);

  const rows = await query(
    `SELECT url, extract(text, 'marker\\\\d') AS marker, cause, outcome
     FROM renders LEFT JOIN corpus USING url ORDER BY marker`,
    place,
  );
  expect(rows).toEqual([
    { url: docs.home, marker: 'marker1', cause: 'no-text', outcome: 'gained' },
    { url: `${docs.home}#/guide`, marker: 'marker2', cause: 'hash-route', outcome: 'gained' },
    { url: `${docs.home}#/deep/details`, marker: 'marker3', cause: 'hash-route', outcome: 'gained' },
    { url: greedy.home, marker: 'marker4', cause: 'no-text', outcome: 'gained' },
  ]);
  expect(await query('SELECT count() AS documents FROM corpus', place)).toEqual([{ documents: 7 }]);
  const [story] = await explain(`${docs.home}#/guide`, place);
  expect(tellRendering(story)).toMatch(/^its URL is a hash route, and the browser added to it \(requests: 3 answered/);
  expect(pathsOf(docs).filter((path) => path === '/docsify.js')).toHaveLength(1);

  expect(guarded.hits).toEqual([]);
  expect(pathsOf(greedy)).toEqual(expect.arrayContaining(['/data11', '/to-private', '/to-guarded']));
  expect(pathsOf(greedy).join()).not.toContain('/private/');
  const times = greedy.hits.map(({ at }) => at);
  expect(times.at(-1) - times[0]).toBeGreaterThan((0.9 * 1000 * (times.length - 2)) / MAX_RATE);
  for (const { from, headers } of sites.flatMap(({ hits }) => hits))
    expect([from, headers['user-agent']]).toEqual([proxy.address, expect.stringMatching(/^Weir/i)]);
});

test('a worker that is killed takes its browser along, though a script still runs', async () => {
  const [site] = await webOf({ pages: 0, routes: { '/': shellWith(`fetch('/begun').then(() => { for (;;); })`) } });
  const weir = weirIn('embedded');
  const browser = watchedBrowser(weir.folder);
  const { child } = weir.start('crawl', site.home, ...QUICKLY, '--render', 'auto', '--browser', browser.program);
  await vi.waitFor(() => expect(pathsOf(site)).toContain('/begun'), 60_000);
  expect(browser.processes()).toBeGreaterThan(0);
  child.kill('SIGKILL');
  await vi.waitFor(() => expect(browser.processes()).toBe(0), 30_000);
});

test('without a browser, crawl and doctor say how to get one', async () => {
  const folder = scratchFolder();
  const options = { data: join(folder, 'data'), env: { PATH: folder }, render: 'auto' };
  await expect(crawl({ ...options, seeds: ['http://a.test/'] })).rejects.toThrow('apt install chromium');
  const checks = (await doctor(options)).filter(({ subject }) => subject === 'Browser');
  expect(JSON.stringify(checks)).toContain('apt install chromium');
});
