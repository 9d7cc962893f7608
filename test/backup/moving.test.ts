import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withBackup } from '../../backup/backup-file.ts';
import { backup, crawl, restore } from '../../dist/index.js';
import { scratchFolder } from '../support/scratch.ts';
import { envFor, pageHitsOf, webOf } from '../support/weir.ts';

const QUICK = { allowNet: ['127.0.0.0/8'], maxRate: 200, threads: 1 };
const placeOf = (mode) => ({
  data: join(scratchFolder(), 'data'),
  env: { ...envFor(mode), WEIR_HOT_URLS: '30', WEIR_HOT_CLAIMS: '300' },
});
const pathsOf = (site) => pageHitsOf(site).map(({ path }) => path);
const linesOf = (file) => readFileSync(file, 'utf8').trimEnd().split('\n');

test('a crawl moves from a laptop to the services and back, with nothing lost or fetched twice', {
  timeout: 240_000,
}, async () => {
  const sites = await webOf(...Array(3).fill({ pages: 40, duplicateEvery: 10 }));
  const folder = scratchFolder();
  const [file, out] = [join(folder, 'crawl.backup'), join(folder, 'corpus.jsonl')];
  const seeds = sites.map(({ home }) => home);
  const [laptop, fleet, again] = ['embedded', 'on the services', 'embedded'].map(placeOf);

  await crawl({ ...QUICK, ...laptop, seeds, userAgent: 'mover/1', maxPages: 40 });
  await backup(file, laptop);
  await restore(file, fleet);
  expect(await crawl({ ...QUICK, ...fleet, maxPages: 80 })).toMatchObject({ fetched: 80 });
  await expect(restore(file, fleet)).rejects.toThrow('is not empty');
  await backup(file, fleet);
  await restore(file, again);
  const moved = await crawl({ ...QUICK, ...again, maxPages: 1000, out });

  const paths = sites.map((site) => pathsOf(site).sort());
  const agents = new Set(sites.flatMap(({ hits }) => hits.map(({ headers }) => headers['user-agent'])));
  expect([...agents]).toEqual(['mover/1']);
  const whole = await crawl({ ...QUICK, ...placeOf('embedded'), seeds });
  expect(paths).toEqual(sites.map((site, index) => pathsOf(site).slice(paths[index].length).sort()));
  expect(whole.documents).toBeLessThan(whole.fetched);
  expect([moved.fetched, linesOf(out).length]).toEqual([whole.fetched, whole.documents]);
});

test.each(['embedded', 'on the services'])(
  'a backup during a crawl %s loses nothing, and holds no secret',
  { timeout: 240_000 },
  async (mode) => {
    const sites = await webOf({ pages: 100, delayMs: 30 }, { pages: 100, delayMs: 30 });
    const file = join(scratchFolder(), 'crawl.backup');
    const [source, target] = [mode, 'embedded'].map(placeOf);
    process.env.BACKUP_TEST_TOKEN = 'hush-hush';
    const headers = { authorization: '$' + '{BACKUP_TEST_TOKEN}' };
    const stop = new AbortController();
    const seeds = sites.map(({ home }) => home);
    const crawling = crawl({ ...QUICK, ...source, seeds, headers, maxRate: 4, signal: stop.signal });
    await expect.poll(() => pathsOf(sites[0]).length, { timeout: 120_000 }).toBeGreaterThan(6);
    const saved = await backup(file, source).finally(() => stop.abort());
    await crawling;
    expect(saved.queued).toBeGreaterThan(0);

    expect(pageHitsOf(sites[0])[0].headers.authorization).toBe('hush-hush');
    await withBackup(file, async ({ blocks }) => {
      const asText = (_, value) => (value?.type === 'Buffer' ? String(Buffer.from(value.data)) : value);
      for await (const block of blocks()) expect(JSON.stringify(block, asText)).not.toContain('hush-hush');
    });
    await restore(file, target);
    expect(await crawl({ ...QUICK, ...target })).toMatchObject({ documents: 200 });
  },
);
