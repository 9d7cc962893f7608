import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, query, UsageError } from '../../dist/index.js';
import { scratchFolder } from '../support/scratch.ts';
import { webOf } from '../support/weir.ts';

test('the library crawls a named host, with its own DNS answers, and answers SQL', async () => {
  const [site] = await webOf({ pages: 6 });
  const place = { data: join(scratchFolder(), 'data'), env: {} };
  const summary = await crawl({
    ...place,
    seeds: [{ url: site.home.replace(site.host, 'news.test'), metadata: { source: 'test' } }],
    allowNet: ['127.0.0.0/8'],
    maxRate: 100,
    network: { resolve: async () => [{ address: site.host, family: 4 }] },
  });
  expect(summary).toMatchObject({ ending: 'done', state: 'done', fetched: 6, documents: 6, verdicts: { kept: 6 } });
  const sql = "SELECT count() AS documents FROM corpus WHERE host = {host:String} AND metadata['source'] = 'test'";
  expect(await query(sql, { ...place, parameters: { host: 'news.test' } })).toEqual([{ documents: 6 }]);
});

test('an unknown option is refused', async () => {
  await expect(crawl({ maxPage: 1, env: {} })).rejects.toThrow(UsageError);
});
