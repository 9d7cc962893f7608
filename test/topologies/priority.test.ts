// @module-tag slow
import { beforeEach, describe, expect, test } from 'vitest';
import { aucOf, predictionCounter } from '../../frontier/ranking/auc.ts';
import { featuresOf, patternOf } from '../../frontier/ranking/features.ts';
import { Ranker } from '../../frontier/ranking/ranker.ts';
import { resolveSettings } from '../../schemas/settings/settings.ts';
import { topics } from '../../schemas/topics.ts';
import { sleep } from '../../support/wait.ts';
import { MemoryFrontier } from '../support/memory-frontier.ts';
import { START, stopTime } from '../support/topology-driver.ts';
import { pagesOn, plainSite, virtualCrawl } from '../support/virtual-crawl.ts';
import { pageOf, virtualParse, virtualParseWith } from '../support/virtual-parse.ts';

beforeEach(stopTime);

const range = (count) => Array.from({ length: count }, (_, index) => index);
const shareOf = (hits, isWanted) => hits.filter(isWanted).length / hits.length;
const under = (folder) => (hit) => hit.path.startsWith(`/${folder}/`);
const numberIn = (path) => Number(/\d+/.exec(path)?.[0] ?? 0);

const crawlOf = (pageAt, settings = {}, rest = {}) =>
  virtualCrawl({
    answer: plainSite((hit) => pageOf(pageAt(hit))),
    jobs: { default: { maxRate: 10, ...settings } },
    stages: [virtualParse],
    ...rest,
  });

/** An endless site of four sections, of which the one that `richAt` names has text. */
function sectioned(richAt) {
  let pages = 0;
  return (hit) => ({
    text: under(richAt(hit))(hit) ? 'text' : '',
    links: ['a', 'b', 'c', 'd', 'a', 'b', 'c', 'd'].map((section) => `/${section}/${pages++}`),
  });
}

describe('no starvation', () => {
  test('low priority keeps its share under an endless supply of high priority', async () => {
    const run = await crawlOf(({ path }) => ({
      text: 'text',
      links: path.startsWith('/hot') ? [`${path}1`, `${path}2`] : [],
    }));
    run.seed(['http://a.test/hot'], { priority: 5 });
    run.seed(pagesOn('http://a.test/mid', 500), { priority: 1 });
    run.seed(pagesOn('http://a.test/low', 5), { priority: -3 });
    await run.driver.advance(100_000);
    expect(run.pageHits().filter(under('low'))).toHaveLength(5);
    expect(run.pageHits().filter(under('mid')).length).toBeGreaterThan(10);
    expect(shareOf(run.pageHits(), ({ path }) => path.startsWith('/hot'))).toBeGreaterThan(0.88);
  });

  test('when capacity is short, important hosts get more turns and the others some', async () => {
    const run = await virtualCrawl({ worker: { concurrency: 1 }, latencyMs: 200 });
    for (const host of range(5)) {
      run.seed(pagesOn(`http://high${host}.test`, 120), { priority: 2 });
      run.seed(pagesOn(`http://low${host}.test`, 30), { priority: -2 });
    }
    await run.driver.advance(100_000);
    expect(shareOf(run.pageHits(), ({ host }) => host.startsWith('high'))).toBeGreaterThan(0.8);
    for (const host of range(5)) expect(run.pageHits(`low${host}.test`).length).toBeGreaterThan(0);
  });

  test('a broad crawl gives pages while most hosts still wait for their robots.txt', async () => {
    const run = await virtualCrawl({ worker: { concurrency: 4 }, latencyMs: 200 });
    run.seed(range(300).flatMap((host) => pagesOn(`http://site${host}.test`, 3)));
    await run.driver.advance(10_000);
    expect(run.pageHits().length).toBeGreaterThan(30);
    await run.driver.advance(40_000);
    expect(new Set(run.pageHits().map(({ host }) => host)).size).toBe(300);
  });
});

test('a fresh entry goes first, and its lead decays with its age', async () => {
  const ages = { stale: 30 * 86_400_000, earlier: 6 * 3_600_000, fresh: 0 };
  const links = Object.values(ages).map((age, index) => ({ path: `/${index}`, modifiedAt: START - age }));
  const run = await crawlOf(({ path }) => (path === '/' ? { links } : { text: 'text' }));
  run.seed(['http://a.test/']);
  await run.driver.advance(5000);
  expect(run.pageHits().map(({ path }) => path)).toEqual(['/', '/2', '/1', '/0']);
});

describe('learned value', () => {
  test('each site has its own rich section', async () => {
    const run = await crawlOf(sectioned(({ host }) => host[0]));
    run.seed(['http://a.test/', 'http://b.test/', 'http://c.test/']);
    await run.driver.advance(30_000);
    for (const name of ['a', 'b', 'c']) expect(shareOf(run.pageHits(`${name}.test`), under(name))).toBeGreaterThan(0.8);
    expect((await run.progress()).auc).toBeGreaterThan(0.9);
  });

  test('a page budget is not spent ahead of slow verdicts', async () => {
    const slowParse = virtualParseWith({ delay: () => sleep(3000) });
    const run = await crawlOf(
      sectioned(() => 'd'),
      { maxPages: 100 },
      { stages: [slowParse] },
    );
    run.seed(['http://a.test/']);
    await run.driver.advance(120_000);
    expect(run.pageHits()).toHaveLength(100);
    expect(shareOf(run.pageHits(), under('d'))).toBeGreaterThan(0.7);
  });

  test('breadth-first order learns and reports, but goes by depth', async () => {
    const run = await crawlOf(
      sectioned(() => 'a'),
      { order: 'breadth-first' },
    );
    run.seed(['http://a.test/']);
    await run.driver.advance(20_000);
    const depths = run.driver.read(topics.pages).map(({ link }) => link.depth);
    expect(depths).toEqual(depths.toSorted());
    expect(shareOf(run.pageHits(), under('a'))).toBeCloseTo(0.25, 1);
  });

  test('it follows a site whose rich section changes', async () => {
    const run = await crawlOf(sectioned(({ at }) => (at < 40_000 ? 'a' : 'd')));
    run.seed(['http://a.test/']);
    await run.driver.advance(90_000);
    expect(
      shareOf(
        run.pageHits().filter(({ at }) => at > 60_000),
        under('d'),
      ),
    ).toBeGreaterThan(0.8);
  });

  test('it reorders what is queued, and with no limit fetches all of it once', async () => {
    const run = await crawlOf((hit) => ({ text: under('rich')(hit) ? 'text' : '' }));
    const urls = [...pagesOn('http://a.test/poor', 600), ...pagesOn('http://a.test/rich', 200)];
    run.seed(urls);
    await run.driver.advance(120_000);
    expect(run.pageHits().slice(0, 280).filter(under('rich'))).toHaveLength(200);
    expect(
      run
        .pageHits()
        .map(({ url }) => url)
        .sort(),
    ).toEqual(urls.sort());
    expect(await run.progress()).toMatchObject({ state: 'done' });
  });

  test('it prefers empty pages that lead to documents to those that do not', async () => {
    const run = await crawlOf(({ path }) => {
      const page = numberIn(path);
      if (path.startsWith('/story')) return { text: 'text' };
      const tags = range(4).map((tag) => `/tag/${page * 4 + tag + 1}`);
      if (path.startsWith('/tag')) return { links: tags };
      return { links: [...tags, `/list/${page + 1}`, ...range(5).map((story) => `/story/${page * 5 + story}`)] };
    });
    run.seed(['http://a.test/']);
    await run.driver.advance(30_000);
    expect(shareOf(run.pageHits(), under('story'))).toBeGreaterThan(0.65);
  });

  test('what it has learnt survives a restart', async () => {
    const rest = { frontier: new MemoryFrontier() };
    const site = (hit) => ({ text: under('rich')(hit) ? 'text' : '' });
    const mixed = (from) =>
      range(20).flatMap((page) => ['poor', 'rich'].map((folder) => `http://a.test/${folder}/${from + page}`));
    const first = await crawlOf(site, {}, rest);
    first.seed(mixed(100));
    await first.driver.advance(10_000);
    await first.driver.stop();

    const second = await crawlOf(site, {}, { ...rest, stages: [] });
    second.seed(mixed(200));
    await second.driver.advance(10_000);
    expect(shareOf(second.pageHits().slice(0, 20), under('rich'))).toBeGreaterThanOrEqual(0.9);
  });

  test('the AUC is the share of pairs in the right order, with ties as half', () => {
    const counters = {};
    const count = (chance, wasKept) => {
      const name = predictionCounter('job', chance, wasKept);
      counters[name] = (counters[name] ?? 0) + 1;
    };
    for (const chance of [1, 0.6, 0.2]) count(chance, true);
    expect(aucOf('job', counters)).toBeNull();
    for (const chance of [0, 0.6]) count(chance, false);
    expect(aucOf('job', counters)).toBe(4.5 / 6);
  });
});

describe('scores', () => {
  /** Five sections of 200 stories behind paginated lists. All are kept, and `scoresOf` rates them. */
  const siteOf = (scoresOf) => (hit) => {
    const [, section, kind] = hit.path.split('/');
    const page = numberIn(hit.path);
    if (!section) return { links: [...'abcde'].map((name) => `/${name}/list/0`) };
    if (kind === 'story') return { text: 'text', scores: scoresOf(section) };
    const stories = range(10).map((story) => `/${section}/story/${page * 10 + story}`);
    return { links: page < 19 ? [...stories, `/${section}/list/${page + 1}`] : stories };
  };

  /** How many of section d's stories a budget of a fifth gets. */
  async function gained(scoresOf, settings = {}) {
    const run = await crawlOf(siteOf(scoresOf), { maxPages: 220, ...settings });
    run.seed(['http://a.test/']);
    await run.driver.advance(90_000);
    expect(run.pageHits()).toHaveLength(220);
    await run.driver.stop();
    return run.pageHits().filter(under('d/story')).length;
  }
  const byQuality = (section) => ({ quality: section === 'd' ? 0.9 : 0.2 });

  test('a budget of a fifth gets three times the good text that breadth-first order does', async () => {
    const baseline = await gained(byQuality, { order: 'breadth-first' });
    expect(baseline).toBeGreaterThan(30);
    expect(await gained(byQuality)).toBeGreaterThanOrEqual(3 * baseline);
  });

  test('so it does where the poor text scores not far below the good', async () => {
    const close = (section) => ({ quality: section === 'd' ? 0.94 : 0.7 });
    expect(await gained(close)).toBeGreaterThanOrEqual(120);
  });

  test("a job's own score leads, though it runs low, unless another is chosen", async () => {
    const rated = (section) => ({ quality: section === 'b' ? 0.9 : 0.2, edu: section === 'd' ? 0.5 : 0.15 });
    const scores = { edu: { model: 'edu.json' } };
    expect(await gained(rated, { scores })).toBeGreaterThanOrEqual(120);
    expect(await gained(rated, { scores, ranking: { score: 'quality' } })).toBeLessThan(40);
  });

  test('`none` leaves scores out of the order, and an unknown name is refused', async () => {
    const ranking = { score: 'none' };
    expect(await gained(byQuality, { ranking })).toBe(await gained(() => ({ quality: 0.5 }), { ranking }));
    expect(() => resolveSettings({ ranking: { score: 'edu' } })).toThrow(/ranking.score.*quality/);
  });

  test('a model that 0.1.0 stored gives the predictions that it gave', async () => {
    const link = { job: 'default', url: 'http://a.test/rich/1', kind: 'page', anchor: '', depth: 1, priority: 0 };
    // Every slot, with its number and then keep, lead, cost and pages seen, in 256ths.
    const slots = Int16Array.from(range(2 ** 16).flatMap((slot) => [slot, 32, -32, 0, 256]));
    const notes = { 'value/model-1': Buffer.from(slots.buffer).toString('base64') };
    const store = { notes: async (names) => names.map((name) => notes[name]) };
    const ranker = new Ranker(store, { get: () => ({ settings: resolveSettings({}).job }) });
    await ranker.load();
    const keep = 1 / (1 + Math.exp(-featuresOf(link).length / 8));
    const { prediction } = ranker.rank(link, 0);
    expect(prediction).toMatchObject({ keep, lead: expect.closeTo(1 - keep), cost: 0.5, novelty: 0.5 });
    expect(prediction.score).toBeGreaterThan(0.9);
  });
});

describe('traps by yield', () => {
  const trapsOf = ({ driver }) => driver.read(topics.verdicts).filter(({ verdict }) => verdict === 'trap');
  const settings = { ranking: { trapAfter: 30 } };

  test.each([
    ['/news/2024/05/a-story.html', '/news/#/#/*.html'],
    ['/calendar/2031-07-04', '/calendar/#'],
    ['/tags/%E4%B8%AD/', '/tags/xxx/'],
    ['/shop?colour=red&size=m', '/shop?*'],
    ['/?page=12', '/?page'],
  ])('%s has the pattern %s', (path, pattern) => {
    expect(patternOf(`https://a.test${path}`)).toBe(pattern);
  });

  test.each([
    ['a calendar', (page) => [`/month/${page + 1}`, `/day/${page}/1`, `/day/${page}/2`], '/month/1'],
    ['filters', (page) => [1, 2, 3].map((step) => `/shop?size=${page * 3 + step}&f${step}=on`), '/shop?size=0&on'],
  ])('%s is cut off with a reason', async (_, linksOf, start) => {
    const run = await crawlOf(({ path }) => ({ links: linksOf(numberIn(path)) }), settings);
    run.seed([`http://a.test${start}`]);
    await run.driver.advance(60_000);
    expect(await run.progress()).toMatchObject({ state: 'done' });
    expect(run.pageHits().length).toBeLessThan(150);
    expect(trapsOf(run)[0].detail).toMatch(/^30 pages in a row like \/\S+ were empty/);
  });

  test('long pagination that leads to articles is not, nor are empty pages that an article links to', async () => {
    const run = await crawlOf(({ path }) => {
      const page = numberIn(path);
      if (path.startsWith('/story')) return { text: 'text', links: [`/print/${page}`] };
      if (path.startsWith('/print')) return {};
      return {
        links: page < 200 ? [`/page/${page + 1}`, ...(page % 10 ? [] : range(5).map((n) => `/story/${page + n}`))] : [],
      };
    }, settings);
    run.seed(['http://a.test/page/0']);
    await run.driver.advance(90_000);
    expect(trapsOf(run)).toEqual([]);
    expect(run.pageHits()).toHaveLength(201 + 100 + 100);
  });
});
