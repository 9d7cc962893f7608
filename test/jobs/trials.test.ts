// @module-tag slow
import { expect, test } from 'vitest';
import { storedJob } from '../../api/job-records.ts';
import { applyJobs, jobHistory, publishWorkersJobs, showJob, undoJob } from '../../api/job-settings.ts';
import { withSession } from '../../api/session.ts';
import { sourcesOf } from '../../api/sources.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { withSettings } from '../../jobs/settings-history.ts';
import { ruleOn } from '../../jobs/trial-rule.ts';
import { isInShare, takenBack, withTrial } from '../../jobs/trials.ts';
import { TrialWatch } from '../../runtime/alerts/trial-watch.ts';
import { topics } from '../../schemas/topics.ts';
import { seededRandom } from '../../testweb/random.ts';
import { scratchFolder } from '../support/scratch.ts';
import { stopTime } from '../support/topology-driver.ts';
import { pagesOn, virtualCrawl } from '../support/virtual-crawl.ts';

const HOUR_MS = 3_600_000;
const hostsOf = (count) => Array.from({ length: count }, (_, index) => `site${index}.test`);
const jobWith = (settings) => withSettings(newJobRecord('default', {}, 0), settings, { source: 'test', now: 1 });
const trying = (record, settings, hosts, share, now) =>
  withTrial(record, { settings: JSON.stringify(settings), share, durationMs: HOUR_MS, hosts }, now);

/**
 * Plays a trial a minute at a time, on hosts that differ widely, one in ten of them dead. `change` gives a measure's
 * rate from a host's usual one, and whether the host is in the share.
 */
function play({ seed, hosts = 200, share = 0.1, hasPast = true, change }) {
  const random = seededRandom(seed);
  const draw = (rate, all) => [Array.from({ length: all }).filter(() => random(1000) < rate * 1000).length, all];
  const [trial] = trying(jobWith({}), { timeout: 1 }, hostsOf(hosts), share, seed).trials;
  const samples = hostsOf(hosts).flatMap((host) => {
    const usual = { errors: random(10) === 0 ? 1 : random(10) / 100, kept: 0.3 + random(70) / 100, items: 0.9 };
    return Object.entries(usual).map(([measure, rate]) => {
      const now = change(measure, rate, isInShare(trial, host));
      return { host, measure, now, before: draw(rate, hasPast ? 50 : 0), during: [0, 0] };
    });
  });
  for (let minute = 5; ; minute += 5) {
    for (const sample of samples) sample.during = draw(sample.now, 5).map((count, at) => count + sample.during[at]);
    const result = ruleOn(trial, samples, trial.started_at + minute * 60_000);
    if (result.ruling !== 'wait') return { ...result, minute };
  }
}

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10];

test.each([
  ['changes nothing', { change: (_, rate) => rate }],
  ['changes nothing on new hosts', { hasPast: false, change: (_, rate) => rate }],
  ['changes nothing on one of two hosts', { hosts: 2, change: (_, rate) => rate }],
  ['meets a bad hour on all hosts', { change: (measure, rate) => (measure === 'errors' ? rate + 0.3 : rate * 0.7) }],
  ['helps', { change: (measure, rate, isTried) => (isTried && measure === 'errors' ? rate / 2 : rate) }],
])('a trial that %s is kept when it is due', (_, web) => {
  expect(SEEDS.map((seed) => play({ seed, ...web }))).toEqual(SEEDS.map(() => ({ ruling: 'keep', minute: 60 })));
});

test.each([
  ['errors', 0.15, {}],
  ['errors', 0.5, { hasPast: false }],
  ['kept', -0.25, {}],
  ['items', -0.4, { hosts: 1, share: 1 }],
  ['items', -0.9, { hosts: 2 }],
])('a trial that moves %s by %d is taken back before it is due', (harmed, by, web) => {
  const change = (measure, rate, isTried) => (isTried && measure === harmed ? rate + by : rate);
  const results = SEEDS.map((seed) => play({ seed, ...web, change }));
  expect(results.filter(({ harm }) => harm === harmed).length).toBeGreaterThanOrEqual(9);
});

test('a trial with too little to go by runs on', () => {
  const [trial] = trying(jobWith({}), { timeout: 1 }, ['a.test'], 1, 0).trials;
  const samples = (before, during) =>
    ['errors', 'kept', 'items'].map((measure) => ({ host: 'a.test', measure, before, during }));
  for (const few of [[], samples([0, 50], [19, 19]), samples([0, 0], [0, 500])])
    expect(ruleOn(trial, few, 9 * HOUR_MS)).toEqual({ ruling: 'wait' });
});

test("only the share's hosts see a trial's settings, and only until it is taken back", async () => {
  stopTime();
  const hosts = hostsOf(10);
  const { driver, setRow, seed, hits } = await virtualCrawl({});
  const record = trying(jobWith({ userAgent: 'old/1' }), { userAgent: 'new/1', maxRate: 0.5 }, hosts, 0.2, Date.now());
  setRow(topics.jobs, 'default', { ...record, updated_at: 1 });
  seed(hosts.flatMap((host) => pagesOn(`https://${host}`, 100)));
  await driver.advance(20_000);
  const seenAs = (agent) => hits.filter(({ headers }) => headers['user-agent'] === agent).map(({ host }) => host);
  const tried = hosts.filter((host) => isInShare(record.trials[0], host));
  expect(tried).toHaveLength(2);
  expect([...new Set(seenAs('new/1'))].sort()).toEqual(tried);
  expect(seenAs('new/1').length).toBeLessThanOrEqual(22);
  expect(seenAs('old/1').filter((host) => tried.includes(host))).toEqual([]);

  setRow(topics.jobs, 'default', { ...takenBack(record, 'test', Date.now()), updated_at: 2 });
  await driver.advance(5000);
  hits.length = 0;
  await driver.advance(10_000);
  expect([new Set(seenAs('old/1')).size, seenAs('new/1')]).toEqual([10, []]);
});

test('the tables decide trials, and the history tells of each', async () => {
  const options = { data: scratchFolder(), env: {} };
  const apply = (settings, more) => applyJobs({ ...options, jobs: { shop: settings }, ...more });
  const hosts = hostsOf(4);
  await withSession(options, 'writer', async (session) => {
    const { warehouse } = session.backends;
    await warehouse.insert(
      'origins_rows',
      hosts.map((host) => ({ job: 'shop', url: `https://${host}/` })),
    );
    const { jobs } = sourcesOf(session);
    /** Thirty pages on each host, of which those in the share go as `harm` says. */
    async function tryOut(settings, harm) {
      await apply(settings, { try: '50%' });
      const [trial] = (await storedJob(session, 'shop')).trials.slice(-1);
      for (const table of ['fetches_rows', 'verdicts_rows', 'items_rows'])
        await warehouse.select(`TRUNCATE TABLE ${table}`);
      const at = trial.started_at;
      const rows = hosts.flatMap((host) =>
        pagesOn(`https://${host}`, 30).map((url) => ({
          ...{ job: 'shop', host, url, id: url, fetch_id: url, started_at: at, decided_at: at, fetched_at: at },
          ...{ kind: 'page', outcome: 'ok', verdict: 'kept', hasItem: true, ...(isInShare(trial, host) && harm) },
        })),
      );
      await Promise.all(['fetches_rows', 'verdicts_rows'].map((table) => warehouse.insert(table, rows)));
      await warehouse.insert(
        'items_rows',
        rows.filter(({ hasItem }) => hasItem),
      );
      await jobs.refresh();
      return new TrialWatch({ ...session, jobs, warehouse }).check(trial.due_at);
    }

    await expect(apply({ timeout: '9s' }, { try: 0.5 })).rejects.toThrow('has no settings yet');
    await apply({ timeout: '9s' });
    await expect(apply({ maxDepth: 1 }, { try: 0.5 })).rejects.toThrow('maxDepth cannot differ from host to host');
    for (const share of ['10', '0%', 'half', ''])
      await expect(apply({}, { try: share })).rejects.toThrow('--try: expected');

    expect(await tryOut({ timeout: '1s' }, { outcome: 'error' })).toMatchObject([
      { name: 'trial-taken-back', message: expect.stringContaining('100% of requests failed on its hosts, where 0%') },
    ]);
    expect(await showJob('shop', options)).toMatchObject({
      settings: { timeout: '9s' },
      trial: { state: 'taken-back' },
    });
    await tryOut({ timeout: '2s' }, { verdict: 'too-short' });
    await tryOut({ timeout: '3s' }, { hasItem: false });
    await apply({ timeout: '4s' }, { try: 0.1 });
    expect(await undoJob('shop', options)).toMatchObject({ changes: [], trial: { state: 'taken-back' } });
    expect(await tryOut({ timeout: '5s' }, {})).toEqual([]);
  });

  expect(await jobHistory('shop', options)).toMatchObject([
    {
      trials: [
        { reason: expect.stringContaining('requests failed'), changes: [{ name: 'timeout', from: '9s', to: '1s' }] },
        { reason: expect.stringContaining('0% of pages were kept') },
        { reason: expect.stringContaining('0% of pages gave items') },
        { reason: 'weir jobs undo ended it' },
        { state: 'kept' },
      ],
    },
    { source: 'a trial on 50% of hosts', changes: [{ name: 'timeout', to: '5s' }] },
  ]);
});

test("a worker whose file has a trial's settings does not give them to all hosts", async () => {
  const options = { data: scratchFolder(), env: {} };
  const startWith = (shop) => withSession({ ...options, jobs: { shop } }, 'writer', publishWorkersJobs);
  await startWith({ timeout: '9s' });
  await applyJobs({ ...options, jobs: { shop: { timeout: '1s' } }, try: 0.1 });
  await startWith({ timeout: '1s' });
  expect(await showJob('shop', options)).toMatchObject({ settings: { timeout: '9s' }, trial: { state: 'running' } });
});
