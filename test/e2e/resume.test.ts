import { expect, test } from 'vitest';
import { pageHitsOf, QUICKLY, webOf, weirIn } from '../support/weir.ts';

test("resuming with one option keeps the job's others", async () => {
  const [site] = await webOf({ pages: 20 });
  const weir = weirIn('embedded');
  await weir.run('crawl', site.home, ...QUICKLY, '--user-agent', 'mybot/1', '--max-pages', '2');
  expect(await weir.run('crawl', ...QUICKLY, '--max-pages', '5')).toMatchObject({ status: 0 });
  expect(pageHitsOf(site).map(({ headers }) => headers['user-agent'])).toEqual(Array(5).fill('mybot/1'));
});

test('a job that was seeded with proxies does not go direct when they are left out', async () => {
  const [site] = await webOf({ pages: 2 });
  const weir = weirIn('embedded');
  await weir.run('seed', site.home, '--proxies', '127.0.0.1:9');
  for (const seeds of [[], [site.home]])
    expect(await weir.run('crawl', ...seeds, ...QUICKLY)).toMatchObject({ status: 2 });
  expect(site.hits).toEqual([]);
});

test('a crawl ends with its own job, though another has work left', async () => {
  const [endless, small] = await webOf({ pages: 100_000 }, { pages: 20 });
  const weir = weirIn('embedded');
  await weir.run('seed', endless.home, '--job', 'endless', '--max-rate', '100');
  const { stderr } = await weir.run('crawl', small.home, '--job', 'small', ...QUICKLY);
  expect(stderr).toContain('Job small: 20 URLs fetched, 20 documents');
  expect(await weir.run('sql', 'SELEC 1')).toMatchObject({ status: 2 });
});
