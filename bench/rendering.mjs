// node bench/rendering.mjs plain|docsify [PAGES]
// plain: what --render auto costs where no page needs it. docsify: what a rendered page costs, in Weir and in Crawlee.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findBrowser } from '../dist/fetch/browser/find-browser.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { startTestWeb } from '../dist/testweb/test-web.js';
import { installNodePackages } from './side-by-side/crawlers.mjs';
import { meter } from './side-by-side/meter.mjs';

const CRAWLEE = ['@crawlee/playwright@3.18.1', 'playwright@1.66.1'];
const PAGES_A_SITE = { plain: 100, docsify: 20 };

const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const file = (type, body) => (_, response) =>
  response.writeHead(200, { 'content-type': type, 'cache-control': 'max-age=3600' }).end(body);

function docsifySite(site) {
  const routes = {
    '/': file('text/html', '<!doctype html><meta charset="utf-8"><div id="app"></div><script src="/app.js"></script>'),
    '/app.js': file('text/javascript', readFileSync(pathOf('../node_modules/docsify/dist/docsify.min.js'))),
  };
  for (let page = 0; page < PAGES_A_SITE.docsify; page++) {
    const { title, paragraphs } = writeProse('en', seededRandom(1 + 100 * site + page), 'marker');
    routes[`/page${page}.md`] = file('text/markdown', `# ${title}\n\n${paragraphs.join('\n\n')}`);
  }
  return { pages: 0, routes };
}

const weir = (flags) => (seeds, out) => [
  pathOf('../dist/cli/weir.js'),
  ...['crawl', seeds, '--out', out, '--max-rate', '100', '--allow-net', '127.0.0.0/8', ...flags.split(' ')],
];

const KINDS = {
  plain: {
    pages: 10_000,
    site: () => ({ pages: PAGES_A_SITE.plain, weight: 'full', gzip: true }),
    seedsOf: ({ home }) => home,
    crawlers: { 'Weir, --render never': weir('--render never'), 'Weir, --render auto': weir('--render auto') },
  },
  docsify: {
    pages: 100,
    site: docsifySite,
    seedsOf: ({ home }) => times(PAGES_A_SITE.docsify, (page) => `${home}#/page${page}`),
    crawlers: {
      "Crawlee's PlaywrightCrawler": (seeds, out) => [
        pathOf('side-by-side/crawlee-browser.mjs'),
        ...[seeds, out, findBrowser(undefined), installNodePackages(CRAWLEE)],
      ],
      'Weir, --render auto': weir('--render auto --max-depth 0'),
    },
  },
};

const [name, pages = KINDS[name]?.pages] = process.argv.slice(2);
if (!(name in KINDS && pages > 0)) throw new Error('Usage: node bench/rendering.mjs plain|docsify [PAGES]');
const { site, seedsOf, crawlers } = KINDS[name];
const web = await startTestWeb({ sites: times(Math.ceil(pages / PAGES_A_SITE[name]), site) });
const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^WEIR_|_proxy$/i.test(key)));

let firstMs;
for (const [title, argumentsFor] of Object.entries(crawlers)) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const [seeds, out] = [join(folder, 'seeds.txt'), join(folder, 'corpus.jsonl')];
  writeFileSync(seeds, web.sites.flatMap(seedsOf).join('\n'));
  const { cpuSeconds } = await meter([process.execPath, ...argumentsFor(seeds, out)], {
    cwd: folder,
    env,
    servers: [],
  });
  const lines = readFileSync(out, 'utf8').split('\n');
  const texts = lines.filter((line) => line.includes('The archive keeps this report under')).length;
  const cpuMs = (1000 * cpuSeconds) / texts;
  firstMs ??= cpuMs;
  console.log(`${title}: ${texts} texts, ${cpuMs.toFixed(1)} ms of CPU each (${(cpuMs / firstMs).toFixed(2)}×)`);
  rmSync(folder, { recursive: true });
}
await web.close();
