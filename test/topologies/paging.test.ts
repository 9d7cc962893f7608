import { beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { Judge } from '../../corpus/filters/judge.ts';
import { readPage } from '../../corpus/formats/read-page.ts';
import { ItemReader } from '../../corpus/items/read-items.ts';
import { mapBatch, toWrites } from '../../operators/map-batch.ts';
import { jobSettings } from '../../schemas/settings/job.ts';
import { topics } from '../../schemas/topics.ts';
import { LinkFinder } from '../../topologies/parse/link-finder.ts';
import { nextInHeader, Pager } from '../../topologies/parse/pager.ts';
import { parsePage } from '../../topologies/parse/parse-page.ts';
import { pageWrites } from '../../topologies/parse/parsed-page.ts';
import { parse } from '../../topologies/parse.ts';
import { stopTime } from '../support/topology-driver.ts';
import { plainSite, reply, virtualCrawl } from '../support/virtual-crawl.ts';

// Readers and the language model load in real time, which a crawl in virtual time would not wait for.
beforeAll(async () => {
  for (const body of ['<html><p>Some words of English</p>', 'Some words of English'])
    await readPage({ url: 'http://a.test/', contentType: '', body: Buffer.from(body) });
});
beforeEach(stopTime);

/** The parse stage without its threads and scores. */
const parseHere = {
  ...parse,
  build(input, { jobs }) {
    const job = jobs.get('default');
    const tools = {
      finder: new LinkFinder(job),
      pager: new Pager(job),
      judge: new Judge(job.settings),
      itemReader: new ItemReader(job.settings),
      scorers: { score: async () => [] },
    };
    const writesOf = async (page) =>
      pageWrites({ page, ...(await parsePage(page, tools, Date.now())) }, job, Date.now());
    const output$ = input.from(topics.pages).pipe(
      mapBatch(async (pages) => (await Promise.all(pages.map(writesOf))).flat(), Infinity),
      toWrites((record) => record),
    );
    return { output$ };
  },
};

async function crawled(answer, settings = {}, seed = '/api/posts') {
  const run = await virtualCrawl({
    answer: plainSite(({ url }) => answer(Number(new URL(url).searchParams.get('page') ?? 1), new URL(url))),
    jobs: { default: { maxDepth: 0, maxRate: 20, ranking: { trapAfter: 10 }, ...settings } },
    stages: [parseHere],
  });
  run.seed([`http://a.test${seed}`]);
  await vi.advanceTimersByTimeAsync(120_000);
  expect(run.driver.read(topics.deadLetters)).toEqual([]);
  return {
    paths: run.pageHits().map(({ path }) => path),
    items: run.driver.read(topics.items).map(({ fields }) => JSON.parse(fields)),
    verdicts: run.driver.read(topics.verdicts).map(({ verdict }) => verdict),
  };
}

const json = (data, headers = {}) =>
  reply(200, { 'content-type': 'application/json', ...headers }, JSON.stringify(data));
const html = (body, headers = {}) => reply(200, { 'content-type': 'text/html', ...headers }, `<html><body>${body}`);
const NEXT = { follow: [{ json: '$.next' }] };

test.each([
  ['<http://a.test/?page=1>; rel="prev", <http://a.test/?page=3>; rel="next"', 'http://a.test/?page=3'],
  ['</wp-json/>; rel="https://api.w.org/"\n<?ids=1,2;3>; REL=Next', 'http://a.test/api?ids=1,2;3'],
  ['<b>; title="a, b; rel=prev"; rel="last next"', 'http://a.test/b'],
  ['<b>; title="; rel=next"; rel=prev, <next>; rel=next-archive', undefined],
  ['<javascript:next()>; rel=next', undefined],
])('the next page in %j', (header, next) => expect(nextInHeader(header, 'http://a.test/api')).toBe(next));

test.each(['application/json; charset=UTF-8', 'application/vnd.api+json'])(
  'an API of %s is read to its end by the Link header, at depth 0',
  async (type) => {
    const posts = (page) => [{ id: page, content: { rendered: '<div><p>Hi, <a href="/x">you</a></p></div>' } }];
    const { items } = await crawled(
      (page) => json(posts(page), { 'content-type': type, link: page < 30 ? `<?page=${page + 1}>; rel="next"` : '' }),
      { items: { post: { each: { json: '$[*]' }, fields: { id: { json: 'id', type: 'integer' } } } } },
    );
    expect(items).toEqual(Array.from({ length: 30 }, (_, index) => ({ id: index + 1 })));
  },
);

test('pages with entries are no trap, though none is kept, one is empty and their cursor repeats itself', async () => {
  const next = (page) => `?page=${page + 1}&after=${'Ab'.repeat(20)}`;
  const { paths } = await crawled(
    (page) => json({ hits: page === 25 ? [] : [page], next: page < 40 && next(page) }),
    NEXT,
  );
  expect(paths).toHaveLength(40);
});

test.each([[[]], [['the last one']]])('an API that goes on for ever with %j is cut off', async (hits) => {
  const { paths, verdicts } = await crawled((page) => json({ hits, next: `?page=${page + 1}` }), NEXT);
  expect(paths.length).toBeLessThan(20);
  expect(verdicts).toContain('trap');
});

test.each([null, false, '', 2, {}, 'mailto:a@a.test', '/api/posts'])('%j is no next page', async (next) => {
  expect((await crawled(() => json({ next }), NEXT)).paths).toEqual(['/api/posts']);
});

test('HTML in the strings of a JSON response gives no links', async () => {
  const posts = [{ content: '<div><p>Hi, <a href="/x">you</a></p></div>' }];
  expect((await crawled(() => json(posts), { maxDepth: 1 })).paths).toEqual(['/api/posts']);
});

test.each([
  [{ 'x-robots-tag': 'noindex' }, false, 'noindex'],
  [{ 'x-robots-tag': 'noindex' }, true, 'items'],
  [{ 'x-robots-tag': 'noindex, noai' }, true, 'noindex'],
  [{ 'x-robots-tag': 'none' }, true, 'noindex'],
  [{ 'x-robots-tag': 'noindex', 'tdm-reservation': '1' }, true, 'noindex'],
  [{ 'x-robots-tag': 'noindex', 'content-type': 'text/html' }, true, 'noindex'],
])('under %j and itemsDespiteNoindex: %s, the verdict is %s', async (headers, itemsDespiteNoindex, verdict) => {
  const settings = { itemsDespiteNoindex, items: { post: { fields: { id: { regex: '\\d+' } } } } };
  const { items, verdicts } = await crawled(() => json({ id: 7 }, headers), settings);
  expect([verdicts, items]).toEqual([[verdict], verdict === 'items' ? [{ id: '7' }] : []]);
});

test('a loop ends', async () => {
  const { paths } = await crawled((page) => json({ hits: [page], next: `?page=${page === 4 ? 2 : page + 1}` }), NEXT);
  expect(paths).toHaveLength(4);
});

test('a next page out of scope gets a verdict, and nofollow holds', async () => {
  const away = await crawled(() => json({ next: 'http://b.test/2' }), NEXT);
  expect([away.paths, away.verdicts.includes('out-of-scope')]).toEqual([['/api/posts'], true]);
  const refused = await crawled(() => json({ next: '/2' }, { 'x-robots-tag': 'nofollow' }), NEXT);
  expect(refused.paths).toEqual(['/api/posts']);
});

test('a cursor goes into the parameter that `param` names', async () => {
  const cursors = { null: 'a+b=', 'a+b=': 7 };
  const { paths } = await crawled(
    (_, { searchParams }) => json({ cursor: cursors[searchParams.get('after')] }),
    { follow: { json: 'cursor', param: 'after' } },
    '/api?q=a%20b',
  );
  expect(paths).toEqual(['/api?q=a%20b', '/api?q=a%20b&after=a%2Bb%3D', '/api?q=a%20b&after=7']);
});

test.each(['a.next', { css: 'a', attribute: 'data-to' }, '//a[.="Next"]/@href', { xpath: '//a[2]' }])(
  'a catalogue is paged by %j, and its other links are left',
  async (rule) => {
    const next = (page) => `<a class=next href="?page=${page + 1}" data-to="?page=${page + 1}">Next</a>`;
    const { paths } = await crawled(
      (page) => html(`<a href=/about>Us</a>${page < 3 ? next(page) : ''}`),
      { follow: [rule] },
      '/c',
    );
    expect(paths).toEqual(['/c', '/c?page=2', '/c?page=3']);
  },
);

test('a rule holds for its `urls`, and with `deeper` its links count as a step', async () => {
  const follow = [
    { json: 'next', urls: '^/api/' },
    { json: 'hits[*]', deeper: true },
  ];
  const { paths } = await crawled(
    (page, { pathname }) => json({ hits: [`/item${pathname}/${page}`], next: page < 2 && '?page=2' }),
    { follow, maxDepth: 1 },
  );
  expect(paths.sort()).toEqual(['/api/posts', '/api/posts?page=2', '/item/api/posts/1', '/item/api/posts/2']);
});

test('on a web page the header is an ordinary link', async () => {
  const { paths } = await crawled(
    (page) => html('Hi', { link: `<?page=${page + 1}>; rel=next` }),
    { maxDepth: 1 },
    '/',
  );
  expect(paths).toEqual(['/', '/?page=2']);
});

test('a rule that names no place is refused', () => {
  expect(() => jobSettings.parse({ follow: [{ param: 'after' }] })).toThrow(/expected one of css/);
});
