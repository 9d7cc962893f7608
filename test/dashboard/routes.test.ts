// @module-tag slow
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { withSession } from '../../api/session.ts';
import { sourcesOf } from '../../api/sources.ts';
import { Figures } from '../../dashboard/figures.ts';
import { Lifetime } from '../../dashboard/lifetime.ts';
import { Searches } from '../../dashboard/pages/search.ts';
import { answerRoute } from '../../dashboard/routes.ts';
import { LONG_TEXT, MOSCOW, NOON, RIVER, storeCrawl } from './stored-crawl.ts';

const ALL_UP = { bus: true, frontier: true, warehouse: true };
let sources;

beforeAll(async () => {
  const data = mkdtempSync(join(tmpdir(), 'weir-routes-'));
  const closing = new AbortController();
  let closed;
  const session = await new Promise((opened, failed) => {
    const hold = (session) => Promise.all([opened(session), once(closing.signal, 'abort')]);
    closed = withSession({ data, env: {}, config: '/dev/null' }, 'writer', hold).catch(failed);
  });
  sources = sourcesOf(session);
  await storeCrawl(sources.warehouse);
  return async () => {
    closing.abort();
    await closed;
    rmSync(data, { recursive: true });
  };
}, 60_000);

function serve({ isWorker = false, reachability = ALL_UP, hasStarted = true } = {}) {
  const lifetime = new Lifetime({ isWorker, comeBack: 'weir dashboard' }, Promise.resolve());
  if (hasStarted) lifetime.ownerStarted();
  const figures = new Figures(sources, async () => reachability, lifetime);
  return { lifetime, ask: (name, query = {}) => answerRoute(figures, name, new URLSearchParams(query)) };
}
const ask = (name, query) => serve().ask(name, query);

describe('one search over all pages', () => {
  test.each([
    ['words of a text, in any case', 'über DEN fluss', [MOSCOW]],
    ['words across a line break, in any order', 'Brücke führt eine', [MOSCOW]],
    ['letters and accents typed apart', 'Brücke'.normalize('NFD'), [MOSCOW]],
    ['a phrase, and not its words elsewhere', 'it ends where', ['http://a.test/mill']],
    ['a phrase in quotation marks', ' "runs on" ', [RIVER]],
    ['a title before a text', 'river', [RIVER, 'http://a.test/mill']],
    ["a dropped page's title", 'wading birds', ['http://a.test/stub']],
    ["a dropped page's text", 'heron', ['http://a.test/stub']],
    ['a verdict', 'duplicate', ['http://a.test/copy']],
    ['a cause of failure', 'connection-refused', ['http://down.test/']],
    ['a path as it is read', '/文章/长江', [RIVER]],
    ['a path as it is stored', new URL(RIVER).pathname, [RIVER]],
    ['a path in another case', '/москва', [MOSCOW]],
    ['a host as it is read', 'münchen.test', [MOSCOW]],
    ['a URL with the other scheme and a fragment', 'https://münchen.test/Москва#top', [MOSCOW]],
    ['no wildcards', "%_' \\", []],
  ])('finds %s', async (_, search, urls) => {
    const { rows, searched } = await ask('pages', { shelf: 'all', search });
    expect({ urls: rows.map(({ url }) => url), searched }).toEqual({ urls, searched: 1 });
  });

  test('gives each page once, over its pages of results', async () => {
    const [first, second] = await Promise.all([0, 1].map((page) => ask('pages', { shelf: 'all', page })));
    expect([first.hasMore, second.hasMore]).toEqual([true, false]);
    expect(new Set([...first.rows, ...second.rows].map(({ url }) => url)).size).toBe(27);
  });

  test('of a large corpus gives the titles first, then the texts a range at a time, and finds all', async () => {
    const searches = new Searches(sources.warehouse, { rowsAPass: 15, answerMs: 100 });
    const advance = (typed, count) => searches.advance({ shelf: 'all', job: '', label: '' }, typed, count);
    const answers = [await advance('for sale', 100)];
    while (answers.at(-1).searched < 1) answers.push(await advance('for sale', 100));
    expect(answers.at(-1).found).toHaveLength(20);
    expect(await advance('item', 16)).toMatchObject({ searched: 1, found: { length: 16 } });

    const hasty = new Searches(sources.warehouse, { rowsAPass: 15, answerMs: 0 });
    expect(await hasty.advance({ shelf: 'all', job: '', label: '' }, 'river', 16)).toMatchObject({
      searched: 0.2,
      found: [{ rank: 2 }],
    });
  });

  test('keeps to the kept pages of a job unless asked for all', async () =>
    expect((await ask('pages', { job: 'news' })).rows.map(({ label }) => label)).toEqual(['en', 'en', 'en']));
});

test('reasons are sentences, and name a URL and no hash', async () => {
  const { rows } = await ask('pages', { shelf: 'all', job: 'news' });
  expect(Object.fromEntries(rows.map(({ label, reason }) => [label, reason]))).toEqual({
    en: '',
    'too-short': 'The text has too few words: it measures 12, and the least allowed is 50',
    review: 'The text has too few words: it measures 48, and the least allowed is 50',
    duplicate: 'Another document has the same text: http://a.test/mill',
    'connection-refused': 'No one listens.',
  });
});

test('a long text comes whole', async () => {
  const [{ job, id }] = (await ask('pages', { search: 'long river' })).rows;
  expect(await ask('text', { job, id })).toEqual({ text: LONG_TEXT });
});

test.each([
  ['Asia/Tokyo', '2026-03-02 21:00:00 GMT+9'],
  ['Nowhere/Known', '2026-03-02 12:00:00 UTC'],
])('a story is told in the time of %s', async (zone, time) => {
  const [lines] = await ask('explain', { target: RIVER, job: 'news', zone });
  expect(Object.fromEntries(lines)['Attempt 1']).toContain(time);
});

test('a failed host stays on top when its requests are older than the span', async () => {
  const { total, rows } = await ask('hosts', { span: '2m' });
  expect([total, rows.length]).toEqual([4, 4]);
  expect(rows[0]).toMatchObject({
    host: 'down.test',
    requests: 0,
    cause: 'connection-refused',
    failing: { requests: 3, failures: 3 },
  });
  expect(rows[1]).toMatchObject({ host: 'b.test', requests: 20, failures: 0, cause: '' });
});

describe('the account', () => {
  test.each([{ hasStarted: false }, { isWorker: true }])('says Starting with %j', async (how) =>
    expect(await serve(how).ask('health')).toEqual({ level: 'idle', headline: 'Starting', notes: [] }),
  );

  test('names a silent back end', async () =>
    expect(await serve({ reachability: { ...ALL_UP, bus: false } }).ask('account')).toMatchObject({
      level: 'trouble',
      headline: 'No answer from the bus',
    }));

  test('is given a last time to an open page, before the server ends', async () => {
    const { lifetime, ask } = serve();
    expect(await ask('account', { viewer: 'a' })).toMatchObject({ isFinal: false });
    let hasEnded = false;
    const ended = lifetime.end().then(() => (hasEnded = true));
    expect(await ask('account', { viewer: 'a' })).toMatchObject({ isFinal: true, comeBack: 'weir dashboard' });
    expect(hasEnded).toBe(false);
    await ask('leave', { viewer: 'a' });
    await ended;
  });
});

test('withdrawn, replaced and expired pages are not found, though no merge has removed their rows', async () => {
  const { warehouse } = sources;
  await warehouse.render('SYSTEM STOP MERGES', 'Null');
  const pages = Array.from({ length: 40 }, (_, n) => ({
    job: 'old',
    id: `${n}`,
    url: `http://old.test/${n}`,
    text: 'Stale',
  }));
  const store = (table, rows, change) =>
    warehouse.insert(
      table,
      rows.map((row, n) => ({ ...row, ...change(n) })),
    );
  await store('corpus_rows', pages, (n) => ({ fetched_at: NOON + n }));
  await store('corpus_rows', pages.slice(1), (n) => ({ fetched_at: NOON + 100, text: 'Fresh', withdrawn: n > 0 }));
  await store('verdicts_rows', pages.slice(-1), () => ({
    verdict: 'no-text',
    decided_at: NOON,
    text_expires_at: NOON,
  }));

  const idsOf = async (query) => (await ask('pages', { job: 'old', ...query })).rows.map(({ id }) => id);
  expect(await idsOf({})).toEqual(['1', '0']);
  expect(await idsOf({ shelf: 'all', search: 'stale' })).toEqual(['0']);
  expect(await ask('text', { shelf: 'all', job: 'old', id: '39' })).toEqual({ text: '' });
});
