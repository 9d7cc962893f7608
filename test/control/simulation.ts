import { vi } from 'vitest';
import { seededRandom } from '../../testweb/random.ts';
import { rateControl } from '../../topologies/rate-control.ts';
import { pagesOn, plainSite, virtualCrawl } from '../support/virtual-crawl.ts';

export function seeded(seed) {
  const random = seededRandom(seed);
  return () => random(2 ** 30) / 2 ** 30;
}

/** Crawls `sites`, by host name, with the real stages. Call `stopTime` first. */
export async function simulate(sites, { pages = 3000, job = {}, seed = 1, ...options } = {}) {
  vi.spyOn(Math, 'random').mockImplementation(seeded(seed));
  const run = await virtualCrawl({
    answer: plainSite((hit) => sites[hit.host](hit)),
    jobs: { default: { maxRate: 50, maxConnections: 8, ...job } },
    stages: [rateControl],
    latencyMs: 2,
    ...options,
  });
  run.seed(Object.keys(sites).flatMap((host) => pagesOn(`http://${host}`, pages)));
  return run;
}

/** Of a host's requests between two times: how many were served each second, and the share that were not. */
export function measure(run, host, fromMs, toMs) {
  const hits = run.pageHits(host).filter(({ at, doneAt }) => at >= fromMs && doneAt <= toMs);
  const served = hits.filter(({ status }) => status === 200).length;
  const slowdown = hits.reduce((sum, hit) => sum + (hit.slowdown ?? 1), 0) / hits.length;
  return {
    rate: (served * 1000) / (toMs - fromMs),
    refused: 1 - served / hits.length,
    requests: hits.length,
    slowdown,
  };
}
