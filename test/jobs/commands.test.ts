// @module-tag slow
import { expect, test } from 'vitest';
import { JobPublisher } from '../../api/job-publisher.ts';
import { publishJob, storedJob } from '../../api/job-records.ts';
import { applyJobs, resetJob, showJob } from '../../api/job-settings.ts';
import { runJob } from '../../api/jobs.ts';
import { withSession } from '../../api/session.ts';
import { withSettings } from '../../jobs/settings-history.ts';
import { scratchFolder } from '../support/scratch.ts';

const inNewFolder = () => ({ data: scratchFolder(), env: {} });

test('a long stream of seeds keeps what others change meanwhile', () =>
  withSession(inNewFolder(), 'writer', async (session) => {
    const seeding = new JobPublisher(session, 'seed');
    await seeding.publish('default', ['https://a.test/']);
    const changed = withSettings(await storedJob(session, 'default'), { mask: 'email' }, { source: 'test', now: 1 });
    await publishJob(session, { ...changed, paused: true });
    await seeding.publish('default', ['https://b.test/']);
    expect(await storedJob(session, 'default')).toMatchObject({
      settings: changed.settings,
      paused: true,
      roots: ['a.test', 'b.test'],
    });
  }));

test("a change to a variable's default is applied, and not shown", async () => {
  const options = inNewFolder();
  const apply = (value) => applyJobs({ ...options, jobs: { shop: { headers: { 'x-key': `\${KEY:-${value}}` } } } });
  await apply('old');
  const [{ changes }] = await apply('new');
  expect(changes).toEqual([{ name: 'headers.x-key', from: '${KEY:-***}', to: '${KEY:-***}' }]);
  const stored = await withSession(options, 'reader', (session) => storedJob(session, 'shop'));
  expect(stored.settings).toContain('KEY:-new');
});

test('a job that uses proxies goes direct only when poolRequired is reset by name', async () => {
  const options = inNewFolder();
  await applyJobs({ ...options, proxies: 'http://proxy.test:1', jobs: { shop: { maxDepth: 1 } } });
  await resetJob('shop', [], options);
  expect((await showJob('shop', options)).settings).toMatchObject({ maxDepth: null, poolRequired: true });
  await resetJob('shop', ['poolRequired'], options);
  expect((await showJob('shop', options)).sources).toEqual({});
});

test("a round run by hand makes no seed of a seed's redirect, which would earn it the credentials", async () => {
  const options = inNewFolder();
  await applyJobs({ ...options, jobs: { shop: {} } });
  const found = { job: 'shop', parent: '', found_at: Date.now() };
  await withSession(options, 'writer', ({ backends }) =>
    backends.warehouse.insert('origins_rows', [
      { ...found, url: 'https://a.test/', seed: 'https://a.test/', hops: 0 },
      { ...found, url: 'https://login.test/', seed: 'https://login.test/', hops: 1 },
    ]),
  );
  expect(await runJob('shop', options)).toBe(1);
});
