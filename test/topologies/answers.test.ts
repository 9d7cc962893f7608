import { beforeEach, expect, test, vi } from 'vitest';
import { PartitionStore } from '../../frontier/queues/partition-store.ts';
import { topics } from '../../schemas/topics.ts';
import { seededRandom } from '../../testweb/random.ts';
import { crawl } from '../../topologies/crawl.ts';
import { curate } from '../../topologies/curate.ts';
import { ingest } from '../../topologies/ingest.ts';
import { documentId } from '../../urls/identity.ts';
import { MemoryClaims } from '../support/memory-claims.ts';
import { restartable } from '../support/restartable.ts';
import { stopTime } from '../support/topology-driver.ts';
import { pagesOn, reply, virtualCrawl } from '../support/virtual-crawl.ts';
import { pageOf, virtualParseWith } from '../support/virtual-parse.ts';

beforeEach(() => void stopTime());

const textOf = (name) => Array.from({ length: 12 }, (_, word) => `${name}x${word}`.replace(/\W/g, '')).join(' ');

/** A path's first part says what the page does. */
function answer({ host, path, url }, hits) {
  if (host.startsWith('dead')) return { reason: 'dns-not-found', detail: 'no such host' };
  if (path === '/robots.txt') return reply(200, {}, 'User-agent: *\nDisallow: /forbidden');
  const [, kind, name] = path.split('/');
  const movedTo = (location) => reply(301, { location });
  const page = () => pageOf({ text: textOf(url) });
  const kinds = {
    page,
    hub: () => pageOf({ text: textOf(url), links: [`/page/linked-${name}`] }),
    copy: () => pageOf({ text: textOf('the same text') }),
    empty: () => pageOf({}),
    broken: () => reply(500),
    moved: () => movedTo(`/page/target-${name}`),
    away: () => movedTo(`http://far.test/page/${host}-${name}`),
    home: () => movedTo('http://far.test/page/home'),
    loop: () => movedTo(`http://${host === 'far.test' ? 'a.test' : 'far.test'}${path}`),
    fickle: () => (hits.filter((hit) => hit.url === url).length % 2 ? page() : reply(404)),
  };
  return (kinds[kind] ?? (/^\d+$/.test(kind) ? page : () => reply(404)))();
}

async function start(jobs = {}) {
  const hits = [];
  const fast = Object.entries({ default: {}, ...jobs }).map(([name, own]) => [name, { maxRate: 50, ...own }]);
  const run = await virtualCrawl({
    answer: (hit) => answer(hit, hits),
    hits,
    jobs: Object.fromEntries(fast),
    first: [],
  });
  const context = { ...run.context, claims: new MemoryClaims() };
  const stages = [];
  for (const stage of [ingest, crawl, virtualParseWith({ curates: true }), curate])
    stages.push(await restartable(stage, run.driver, context));
  const results = () => run.driver.read(topics.results);
  return { ...run, stages, results, told: () => results().map(({ outcome, reason }) => `${outcome} ${reason}`) };
}

test.each([
  ['http://a.test/page/1', 'kept kept', 'http://a.test/page/1'],
  ['a.test/page/1#top', 'kept kept', 'https://a.test/page/1'],
  ['http://a.test/hub/1', 'kept kept', 'http://a.test/hub/1'],
  ['http://a.test/moved/1', 'kept kept', 'http://a.test/page/target-1'],
  ['http://a.test/away/1', 'kept kept', 'http://far.test/page/a.test-1'],
  ['http://a.test/empty/1', 'dropped no-text', 'http://a.test/empty/1'],
  ['http://a.test/forbidden/1', 'dropped robots-disallowed', 'http://a.test/forbidden/1'],
  ['http://a.test/missing/1', 'failed http-error', 'http://a.test/missing/1'],
  ['http://a.test/broken/1', 'failed http-500', 'http://a.test/broken/1'],
  ['http://a.test/loop/1', 'failed too-many-redirects', 'http://a.test/loop/1'],
  ['http://dead.test/', 'failed dns-not-found', 'http://dead.test/'],
  ['ftp://a.test/', 'failed bad-seed', ''],
])('%s is answered once, as %s', async (url, told, final_url) => {
  const run = await start({ shop: {} });
  run.seed([url], { job: 'shop', metadata: { order: '7' }, desk: 'news' });
  await run.driver.advance(120_000);
  const document_id = told === 'kept kept' ? documentId('shop', final_url) : null;
  expect(run.told()).toEqual([told]);
  expect(run.results()).toMatchObject([
    { url, job: 'shop', metadata: { order: '7', desk: 'news' }, final_url, document_id },
  ]);
  expect(run.driver.read(topics.answers)).toHaveLength(1);
});

test('a seed that is published again is answered again: as seen, or anew with refetch', async () => {
  const run = await start();
  const url = 'http://a.test/page/1';
  for (const [urls, fields] of [[[url, url]], [[url]], [[url], { refetch: true }]]) {
    run.seed(urls, fields);
    await run.driver.advance(10_000);
  }
  expect(run.told()).toEqual(['seen seen', 'kept kept', 'seen seen', 'kept kept']);
  expect(new Set(run.results().map(({ id }) => id)).size).toBe(4);

  await run.stages[0].restart(Infinity);
  await run.driver.advance(10_000);
  expect(run.pageHits()).toHaveLength(2);
  expect(new Set(run.results().map(({ id, outcome }) => `${id} ${outcome}`)).size).toBe(4);
});

test('a seed that cannot be used gives back what can be read of it, and no password', async () => {
  const run = await start();
  run.driver.send(topics.seeds, [
    { url: 'ftp://me:secret@a.test/', order: 1 },
    { url: 7, job: 'no such/job', metadata: 'text' },
  ]);
  await run.driver.advance(1000);
  expect(run.results()).toMatchObject([
    { url: 'ftp://***@a.test/', job: 'default', metadata: { order: '1' }, outcome: 'failed' },
    { url: '', job: '', metadata: {}, detail: '"url" must be a string' },
  ]);
});

test.each(['maxPages', 'maxPagesPerHost'])('seeds beyond %s are answered before the crawl ends', async (limit) => {
  const run = await start({ default: { [limit]: 5 } });
  const counts = () => ['kept kept', 'dropped page-limit'].map((one) => run.told().filter((t) => t === one).length);
  run.seed(pagesOn('http://a.test', 700));
  do await run.driver.advance(20);
  while ((await run.progress()).state !== 'limited');
  expect(counts()).toEqual([5, 695]);

  run.seed(['http://a.test/page/late']);
  await run.driver.advance(0);
  expect(counts()).toEqual([5, 696]);

  // They stay queued, and neither a new worker nor a higher limit changes what they were told.
  await run.stages[1].restart();
  run.setJob('default', { [limit]: 8 });
  await run.driver.advance(30_000);
  expect(run.pageHits()).toHaveLength(8);
  expect((await run.progress()).state).toBe('limited');
  expect(run.told().filter((told) => told === 'kept kept')).toHaveLength(5);
  expect(new Set(run.results().map(({ id }) => id)).size).toBe(701);
  expect(run.results().length).toBeLessThanOrEqual(702);
});

test('a limit that leaves only links queued causes no scan', async () => {
  const run = await start({ default: { maxPages: 1 } });
  await run.driver.advance(1000);
  const scan = vi.spyOn(PartitionStore.prototype, 'queues');
  run.seed(['http://a.test/hub/1']);
  await run.driver.advance(10_000);
  expect(await run.progress()).toMatchObject({ state: 'limited', queued: 1 });
  expect(scan).not.toHaveBeenCalled();
  scan.mockRestore();
});

test('the seeds of a job that is removed are answered', async () => {
  const run = await start();
  run.setJob('default', {}, { paused: true });
  run.seed(['http://a.test/page/1']);
  await run.driver.advance(1000);
  run.setJob('default', {}, { removed: true, round: new Date().toISOString() });
  run.seed(['http://a.test/page/2']);
  await run.driver.advance(1000);
  expect(run.told().sort()).toEqual(['dropped round-over', 'failed bad-seed']);
});

const ALLOWED = {
  page: ['kept kept'],
  moved: ['kept kept'],
  away: ['kept kept'],
  twice: ['kept kept', 'seen seen'],
  home: ['kept kept', 'seen seen'],
  copy: ['kept kept', 'dropped duplicate'],
  fickle: ['kept kept', 'failed http-error'],
  forbidden: ['dropped robots-disallowed'],
  missing: ['failed http-error'],
  dead: ['failed dns-not-found'],
  bad: ['failed bad-seed'],
  few: ['kept kept', 'dropped page-limit'],
  fewEach: ['kept kept', 'dropped page-limit'],
};

test('every seed has one outcome, though stages die and replay', async () => {
  const random = seededRandom(1);
  const pick = (items) => items[random(items.length)];
  const run = await start({ few: { maxPages: 10 }, fewEach: { maxPagesPerHost: 2 } });
  const seeds = Array.from({ length: 390 }, (_, number) => {
    const [kind, host] = [pick(Object.keys(ALLOWED)), pick(['a.test', 'b.test', 'c.test'])];
    const isLimited = kind.startsWith('few');
    const special = { twice: 'http://a.test/page/twice', dead: `http://dead${number}.test/`, bad: `no URL ${number}` };
    const url = special[kind] ?? `http://${host}/${isLimited ? 'page' : kind}/${number}`;
    return { url, job: isLimited ? kind : null, metadata: { kind, number: String(number) } };
  });
  for (let sent = 0; sent < seeds.length; sent += 30) {
    const victims = random(10) < 3 ? run.stages : [pick(run.stages)];
    await run.driver.advance(random(6000));
    for (const stage of victims) stage.cutOff({ publishes: random(2) === 0 });
    run.driver.send(topics.seeds, seeds.slice(sent, sent + 30));
    await run.driver.advance(random(800));
    for (const stage of victims) await stage.restart(random(20));
  }
  await run.driver.advance(120_000);

  const toldOn = (topic) => {
    const told = seeds.map(() => new Set());
    for (const { metadata, outcome, reason } of run.driver.read(topic))
      told[metadata.number].add(`${outcome} ${reason}`);
    return told.map((each) => [...each]);
  };
  const told = toldOn(topics.results);
  const wrong = seeds.filter(
    ({ metadata: { kind } }, n) => told[n].length !== 1 || !ALLOWED[kind].includes(told[n][0]),
  );
  expect(wrong.map((each) => [each.url, told[each.metadata.number]])).toEqual([]);
  const keptOf = (kind) => seeds.filter(({ metadata }, n) => metadata.kind === kind && told[n][0] === 'kept kept');
  expect(['twice', 'home', 'copy'].map((kind) => keptOf(kind).length)).toEqual([1, 1, 1]);
  // The faults did make seeds fare differently the second time.
  expect(toldOn(topics.answers).some((answers) => answers.length > 1)).toBe(true);
});
