import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crawl, recurate, setLive } from '../../dist/index.js';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';
import { scratchFolder } from '../support/scratch.ts';
import { articleOf, linkTo, siteOf } from '../support/site.ts';
import { pageHitsOf } from '../support/weir.ts';

/** Each sequence costs five crawls or more, so a longer search is for when this code changes. */
const SEARCH = {
  numRuns: Number(process.env.SEQUENCES ?? 1),
  seed: Number(process.env.SEED ?? 20),
  endOnFailure: true,
};
const PATHS = ['/a/', '/a/1', '/a/2', '/a/x/3', '/a/x/4', '/b/5', '/b/6', '/b/7', '/c/8', '/c/9'];
const UNLIMITED = 1000;

/** Two origins with pages in two languages. Each page links to the next, and to one more anywhere. */
async function webOf(shortcuts) {
  const sites = [await siteOf({}), await siteOf({})];
  const places = [...PATHS.map((path) => [sites[0], path]), [sites[1], '/a/10'], [sites[1], '/b/11']];
  const urls = places.map(([{ origin }, path]) => origin + path);
  for (const [at, [site, path]] of places.entries()) {
    const { title, paragraphs } = writeProse(at % 3 === 1 ? 'de' : 'en', seededRandom(at), `marker${at}`);
    const links = [at + 1, shortcuts[at]].map((to) => `<a href="${urls[to % urls.length]}">More</a>`);
    const head = path === '/b/6' ? '<meta name="robots" content="noindex">' : '';
    site.pages[path] =
      `<title>${title}</title>${head}<article><p>${paragraphs.join('</p><p>')}</p></article>${links.join(' ')}`;
  }
  const takeHits = () => sites.flatMap((site) => pageHitsOf({ hits: site.hits.splice(0) }).map(({ path }) => path));
  return { seeds: [urls[0]], takeHits };
}

const some = (...values) => fc.constantFrom(...values);
const change = fc.oneof(
  fc.record({ scope: some('host', 'prefix', 'any') }),
  fc.record({ include: some([], ['*/a/*'], ['*/a/*', '*/b/*']) }),
  fc.record({ exclude: some([], ['*/x/*'], ['*/b/*'], ['*/2']) }),
  fc.record({ maxDepth: some(0, 1, 2, 3, 20) }),
  fc.record({ languages: some([], ['de'], ['en']) }),
  fc.record({ quality: some({ minWords: 20 }, { minWords: 100_000 }) }),
  fc.record({ maxPages: some(2, 5, UNLIMITED) }),
);
const command = fc.record({
  settings: fc.tuple(change, change).map((changes) => Object.assign({}, ...changes)),
  form: some('with seeds', 'with seeds', 'bare', 'reset'),
});
const sequence = fc.record({
  shortcuts: fc.array(fc.nat(11), { minLength: 12, maxLength: 12 }),
  commands: fc.array(command, { minLength: 4, maxLength: 4 }),
});

async function endsAsFreshCrawl({ shortcuts, commands }) {
  const { seeds, takeHits } = await webOf(shortcuts);
  const folder = scratchFolder();
  const out = join(folder, 'out.jsonl');
  const place = { data: join(folder, 'data'), env: {}, out, threads: 1 };
  const quickly = { ...place, allowNet: ['127.0.0.0/8'], maxRate: 200 };
  const exported = () =>
    readFileSync(out, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line))
      .map(({ url, text }) => `${url} ${text}`)
      .sort();

  let inForce = {};
  const fetched = new Set();
  async function run(settings, how) {
    inForce = { ...(!how.reset && inForce), ...settings };
    const summary = await crawl({ ...quickly, ...settings, ...how });
    const hits = takeHits();
    expect(hits.filter((path) => fetched.has(path))).toEqual([]);
    for (const path of hits) fetched.add(path);
    return summary;
  }
  let last;
  for (const { settings, form } of commands)
    last = await run(settings, { seeds: last && form === 'bare' ? [] : seeds, reset: form === 'reset' });
  // Which pages a crawl gets within a limit depends on their order, so the two are compared with the limit raised.
  if (inForce.maxPages < UNLIMITED) last = await run({ maxPages: UNLIMITED }, {});
  if (last.warnings.some((warning) => warning.includes('weir recurate'))) await recurate(place);
  else expect(last.warnings).toEqual([]);
  const again = exported();

  await crawl({ ...quickly, ...inForce, seeds, job: 'fresh' });
  expect(again).toEqual(exported());
}

test('after any changes of scope, depth, filters and limits, the export is that of a fresh crawl', { timeout: 0 }, () =>
  fc.assert(fc.asyncProperty(sequence, endsAsFreshCrawl), SEARCH),
);

test('a file that the job did not write is spared, and allowNet holds for known sites only', async () => {
  const [site, other] = [await siteOf({ '/': articleOf(1) }), await siteOf({ '/': articleOf(2) })];
  const folder = scratchFolder();
  const out = join(folder, 'out.jsonl');
  const place = { data: join(folder, 'data'), env: {}, threads: 1, maxRate: 200 };
  const command = { ...place, seeds: [`${site.origin}/`], out, quality: { minWords: 100_000 } };
  writeFileSync(out, 'earlier work');

  await crawl({ ...command, allowNet: ['127.0.0.0/8'] });
  await crawl(command);
  expect(readFileSync(out, 'utf8')).toBe('earlier work');

  expect(await crawl({ ...place, fresh: true })).toMatchObject({ fetched: 1 });
  await crawl({ ...place, seeds: [`${other.origin}/`] });
  expect(other.hits).toEqual([]);
});

test('a crawl names what keeps it from doing as it was asked, and nothing that has been mended', async () => {
  const site = await siteOf({ '/': articleOf(1, linkTo('/a')), '/a': articleOf(2) });
  const folder = scratchFolder();
  const place = { data: join(folder, 'data'), env: {}, threads: 1 };
  const seeds = [`${site.origin}/`];
  const step = join(folder, 'step.mjs');

  expect(await crawl({ ...place, seeds })).toHaveProperty('whyNothing');
  const allowed = await crawl({ ...place, seeds, allowNet: ['127.0.0.0/8'], maxRate: 200, maxPages: 1 });
  expect(allowed).toMatchObject({ documents: 1, warnings: [] });

  writeFileSync(step, 'export const document = () => true;');
  await setLive({ maxPages: 1, 'quality.minWords': 10 }, place);
  const { warnings, next } = await crawl({ ...place, maxPages: 5, steps: [step] });
  expect(warnings).toEqual([
    expect.stringMatching(/maxPages is overruled .* weir unset maxPages/),
    expect.stringMatching(/change to quality.minWords, steps has not been applied.* weir recurate --steps \S+step.mjs/),
  ]);
  expect(next[0].command).toMatch(/^weir unset maxPages .*&& weir crawl --max-pages 2/);
});
