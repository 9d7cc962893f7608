// npm run fixtures
// Writes what this version stores and exposes to test/upgrade/fixtures/VERSION, for later versions to be held to.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { crawl, run, seed } from '../dist/index.js';
import { VERSION } from '../dist/support/version.js';
import { until } from '../dist/support/wait.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { packDeclarations } from '../test/upgrade/declarations.mjs';
import { dumpServers } from '../test/upgrade/servers.mjs';
import { ORIGIN, serveSite } from '../test/upgrade/site.mjs';
import { avroSchemas, publicSurface } from '../test/upgrade/surface.mjs';

const LINKED = ['/', '/a', '/b', '/c', '/d', '/e', '/f'];

function pageOf(number, paths) {
  const { title, paragraphs } = writeProse('en', seededRandom(number), `marker${number}`);
  const links = paths.map((path) => `<a href="${path}">More</a>`).join(' ');
  return `<title>${title}</title><nav>${links}</nav><article><p>${paragraphs.join('</p><p>')}</p></article>`;
}

// Every page links to every other, so a seen set that is misread shows. So do claims: /copy has the text of the home page.
const pages = {
  ...Object.fromEntries(LINKED.map((path, number) => [path, pageOf(number, LINKED)])),
  '/late': pageOf(LINKED.length, ['/copy']),
  '/copy': pageOf(0, LINKED),
};

/** Leaves stored documents, pages that wait to be parsed, queued URLs, and a seed that nobody has read. */
async function crawlPartly(where) {
  const site = await serveSite(pages);
  const { network, ...reach } = site.options;
  const options = { ...where, ...reach, maxRate: 100 };
  await crawl({ ...options, network, seeds: [`${ORIGIN}/`], maxPages: 2 });
  await seed({ ...options, seeds: [`${ORIGIN}/`], maxPages: 4 });
  const stop = new AbortController();
  const fetching = run({ ...options, network, stages: ['crawl'], signal: stop.signal });
  await Promise.race([fetching, until(() => site.hits.length >= 4, 20)]);
  stop.abort();
  await fetching;
  await seed({ ...options, seeds: [`${ORIGIN}/late`], maxPages: 100 });
  site.close();
  return site.hits;
}

function pack(data) {
  const leftOut = ['./run', './state/LOG*', './state/LOCK'].map((pattern) => `--exclude=${pattern}`);
  const tarOf = (part) =>
    execFileSync('tar', ['-c', '--owner=0', '--group=0', '--numeric-owner', ...leftOut, '-C', data, part], {
      maxBuffer: 2 ** 26,
    });
  // A job's record names the folder on purpose, so that a copy does not inherit its --allow-net and --out.
  if (tarOf('warehouse').includes(basename(data)))
    throw new Error('The warehouse holds its path, and cannot be moved.');
  return gzipSync(tarOf('.'), { level: 9 });
}

if (!process.env.WEIR_KAFKA) throw new Error('Run this as npm run fixtures.');
// Records name their worker after its machine.
os.hostname = () => 'fixture';
syncBuiltinESMExports();

const data = mkdtempSync(join(os.tmpdir(), 'weir-fixture-'));
const env = { ...process.env, WEIR_NAMESPACE: `fixture${randomBytes(4).toString('hex')}`, WEIR_PARTITIONS: '2' };
const [inFolder, onServers] = await Promise.all([crawlPartly({ data, env: {} }), crawlPartly({ env })]);
const gzipped = (value) => gzipSync(JSON.stringify(value), { level: 9 });
const files = {
  'site.json.gz': gzipped({ pages, fetched: { inFolder, onServers } }),
  'data-folder.tar.gz': pack(data),
  'servers.json.gz': gzipped(await dumpServers(env)),
  'avro.jsonl': `${Object.entries(avroSchemas())
    .map((entry) => JSON.stringify(entry))
    .join('\n')}\n`,
  'declarations.tar.gz': packDeclarations(fileURLToPath(new URL('../dist', import.meta.url))),
  'surface.txt': `${(await publicSurface(env)).join('\n')}\n`,
};
rmSync(data, { recursive: true });

const folder = fileURLToPath(new URL(`../test/upgrade/fixtures/${VERSION}`, import.meta.url));
mkdirSync(folder, { recursive: true });
for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
console.log(`Wrote ${folder}`);
process.exit();
