import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { crawl, query, rebuild, run, seed, status } from '../../dist/index.js';
import { envFor, pageHitsOf, webOf } from '../support/weir.ts';

test('weir rebuild resumes a crawl on the services, with rows still on the topics and claims that had spilled', {
  timeout: 240_000,
}, async () => {
  const sites = await webOf(...Array(3).fill({ pages: 30, duplicateEvery: 5 }));
  const env = { ...envFor('on the services'), WEIR_HOT_URLS: '30', WEIR_HOT_CLAIMS: '200' };
  const options = { env, allowNet: ['127.0.0.0/8'], maxRate: 200, threads: 1 };
  const redis = new Redis(env.WEIR_REDIS);
  onTestFinished(() => redis.disconnect());

  // With no sink, all that these pages gave waits on the topics.
  await seed({ ...options, seeds: sites.map(({ home }) => home), maxPages: 40 });
  const stop = new AbortController();
  const running = run({ ...options, stages: ['ingest', 'crawl', 'parse', 'curate'], signal: stop.signal });
  const isIdle = ({ jobs, lags }) =>
    jobs[0].fetched === 40 && lags.every(({ stage, lag }) => lag === 0 || stage === 'sink' || stage === 'rate-control');
  const polling = { timeout: 120_000, interval: 500 };
  await expect.poll(() => redis.hget(`${env.WEIR_NAMESPACE}:generations`, 'swept'), polling).not.toBeNull();
  await expect.poll(() => status(options).then(isIdle), polling).toBe(true);
  stop.abort();
  await running;
  await redis.del(await redis.keysBuffer(`${env.WEIR_NAMESPACE}:*`));

  await expect(crawl(options)).rejects.toThrow('run weir rebuild');
  expect(await rebuild(options)).toMatchObject([{ job: 'default', finished: 40 }]);
  expect(await crawl({ ...options, maxPages: 50 })).toMatchObject({ fetched: 50 });
  expect(await crawl({ ...options, maxPages: 1000 })).toMatchObject({ fetched: 90, state: 'done' });

  const fetched = sites.flatMap((site) => pageHitsOf(site).map(({ path }) => new URL(path, site.home).href));
  expect(fetched.sort()).toEqual(sites.flatMap(({ pageUrls }) => pageUrls).sort());
  const [{ documents, texts }] = await query(
    'SELECT count() AS documents, uniqExact(text) AS texts FROM corpus',
    options,
  );
  const markers = new Set(sites.flatMap((site) => site.pageUrls.map((_, page) => site.markerOf(page))));
  expect([documents, texts]).toEqual([markers.size, markers.size]);
});
