import { expect, test } from 'vitest';
import { newJobRecord } from '../../jobs/job-table.ts';
import { versionToRestore, withSettings } from '../../jobs/settings-history.ts';
import { settingsInForce } from '../../jobs/settings-in-force.ts';
import { topics } from '../../schemas/topics.ts';
import { expandUrl } from '../../seeds/expand.ts';
import { BROKEN, listOf, proxiesNamed, virtualPool } from '../egress/virtual-pool.ts';
import { stopTime } from '../support/topology-driver.ts';
import { pagesOn, virtualCrawl } from '../support/virtual-crawl.ts';

const after = (...versions) =>
  versions.reduce(
    (record, given, index) => withSettings(record, given, { source: `step ${index}`, now: index }),
    newJobRecord('job', {}, 0),
  );

test('settings in force read as a file would have them, with their sources and no secret', () => {
  const headers = { authorization: 'Bearer ${TOKEN:-hunter2}' };
  const record = after({ maxDepth: '0', timeout: '5s', headers }, { maxDepth: 0, timeout: 9, mask: 'email', headers });
  const shown = settingsInForce(record, [{ name: 'maxRate', value: '7', job: 'job', host: '' }]);
  expect(shown.settings).toMatchObject({
    maxDepth: 0,
    timeout: 9,
    mask: ['email'],
    maxRate: 7,
    maxPages: null,
    retries: 3,
  });
  expect(shown.sources).toEqual({
    maxDepth: 'step 0, version 1',
    'headers.authorization': 'step 0, version 1',
    timeout: 'step 1, version 2',
    mask: 'step 1, version 2',
    maxRate: 'weir set',
  });
  expect(JSON.stringify(shown)).not.toContain('hunter2');
  const signIn = [{ url: 'http://a.test/', fields: { user: '${USER:-hunter2}', p: '${PASSWORD}' } }];
  expect(settingsInForce(after({ signIn }), []).settings.signIn).toMatchObject([{ fields: { user: '${USER:-***}' } }]);
});

test('the same settings make no new version, and undoing again goes further back', () => {
  let record = after({ retries: 1 }, { retries: '1' }, { retries: 2 }, { retries: 3 });
  for (const retries of [2, 1]) {
    const { settings, version } = versionToRestore(record);
    record = withSettings(record, JSON.parse(settings), { source: 'undo', now: 9, restores: version });
    expect(JSON.parse(record.settings)).toEqual({ retries });
  }
  expect(() => versionToRestore(record)).toThrow('no earlier settings');
  expect(after(...Array.from({ length: 30 }, (_, retries) => ({ retries }))).history).toHaveLength(20);
});

test("pausing a job that nobody has given settings leaves it the default job's", async () => {
  stopTime();
  const run = await virtualCrawl({ jobs: { default: { userAgent: 'team/1' } } });
  const record = run.context.jobs.recordOf('shop');
  run.setRow(topics.jobs, 'shop', { ...record, settings: '{}', updated_at: 9 });
  run.seed(['http://a.test/'], { job: 'shop' });
  await run.driver.advance(5000);
  expect(run.pageHits().map(({ headers }) => headers['user-agent'])).toEqual(['team/1']);
});

test('a scheduled job that is paused and resumed while its pool is down fetches when the pool is back', async () => {
  let isDown = true;
  const job = { schedule: '@yearly' };
  const pool = await virtualPool({
    proxies: [listOf(proxiesNamed(2))],
    fault: () => (isDown ? BROKEN : undefined),
    job,
  });
  pool.seed(pagesOn('http://site.com', 3));
  for (const paused of [true, false]) {
    await pool.advance(5000);
    pool.setJob('default', job, { paused });
  }
  isDown = false;
  await pool.advance(120_000);
  expect(pool.pageHits()).toHaveLength(3);
});

test('ranges count in order, keep their zeros, and may be long', () => {
  expect([...expandUrl('/[08-10]?p=[0-1]&a[]=x')]).toEqual(
    ['08', '09', '10'].flatMap((id) => [0, 1].map((p) => `/${id}?p=${p}&a[]=x`)),
  );
  const [first] = expandUrl('/[9007199254740993-99999999999999999999]');
  expect(first).toBe('/9007199254740993');
  expect(() => [...expandUrl('/[3-1]')]).toThrow('counts down');
});
