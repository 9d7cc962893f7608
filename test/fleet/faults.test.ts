// The long form: FAULT_ROUNDS=10 FAULT_SEED=7 npm test -- test/fleet/faults
import { expect, onTestFinished, test } from 'vitest';
import { startServices } from '../../scripts/services/index.mjs';
import { sleep, until } from '../../support/wait.ts';
import { deck, seededRandom } from '../../testweb/random.ts';
import { pageHitsOf, urlsOf, weirIn } from '../support/weir.ts';
import { growingWeb, longestSilenceMs, mostOpen, mostWithin, webTime } from './growing-web.ts';
import { watchFleet } from './watch-fleet.ts';

const SEED = Number(process.env.FAULT_SEED ?? 1);
const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 1);
const [MAX_RATE, MAX_CONNECTIONS, CRAWL_DELAY_MS] = [3, 2, 1000];
const TAKEOVER_MS = 15_000;
const PATIENCE_MS = 90_000;
/** They differ by more than a lease lasts. */
const CLOCK_SKEWS_MS = [0, 4000, -4000];

const SITES = [
  ...Array(8).fill({ chains: 8, delayMs: 20 }),
  // So slow that the ceiling on connections binds, and that a fault always finds requests open.
  ...Array(3).fill({ chains: 8, delayMs: 900 }),
  ...Array(3).fill({ chains: 3, robots: `User-agent: *\nCrawl-delay: ${CRAWL_DELAY_MS / 1000}` }),
];

async function startFleet(sites, random) {
  const services = await startServices();
  onTestFinished(() => services.close());
  const weir = weirIn('embedded', { ...services.env, WEIR_PARTITIONS: '6' });
  const started = [];

  async function startWorker(place) {
    const preload = `--import ${new URL('skewed-clock.mjs', import.meta.url)}`;
    const skewed = weirIn('embedded', { ...weir.env, NODE_OPTIONS: preload, CLOCK_SKEW_MS: CLOCK_SKEWS_MS[place] });
    const worker = skewed.start('run', '--allow-net', '127.0.0.0/8', '--threads', '1');
    started.push(worker);
    await waitFor('a worker starts', () => worker.output.stderr.includes('is running'));
    return worker;
  }

  async function waitFor(what, holds) {
    if (await until(holds, 100, PATIENCE_MS)) return;
    throw new Error(`Waited in vain until ${what}.\n${started.map(({ output }) => output.stderr).join('\n---\n')}`);
  }

  /** Waits until every site is sent a page request after `since`. */
  const everySiteIsFetched = (since = webTime()) =>
    waitFor('every site is fetched', () => sites.every((site) => pageHitsOf(site).at(-1)?.at > since));

  const workers = [];
  async function fill() {
    workers.push(...(await Promise.all(CLOCK_SKEWS_MS.map((_, place) => startWorker(place)))));
  }

  /** Strikes a worker, and gives the longest that any site then went without a request. */
  async function strike(signal, afterwards) {
    const place = random(workers.length);
    const struckAt = webTime();
    workers[place].child.kill(signal);
    if (signal === 'SIGTERM') expect(await workers[place].ended).toMatchObject({ status: 0 });
    await everySiteIsFetched(webTime() + 500);
    const silenceMs = Math.max(...sites.map(({ hits }) => longestSilenceMs(hits, struckAt)));
    if (afterwards) workers[place].child.kill(afterwards);
    else workers[place] = await startWorker(place);
    return silenceMs;
  }

  async function restart(name, page) {
    await services[name].stop();
    await Promise.all([page.showsOutageOf(name), sleep(1000 + random(ROUNDS > 1 ? 15_000 : 2000))]);
    await services[name].start();
    await page.showsCrawling();
  }

  async function freeze(server) {
    server.signal('SIGSTOP');
    await sleep(1000 + random(15_000));
    server.signal('SIGCONT');
  }

  const faults = {
    'kill a worker': () => strike('SIGKILL'),
    'freeze a worker': () => strike('SIGSTOP', 'SIGCONT'),
    'stop a worker': () => strike('SIGTERM'),
  };
  for (const name of ['kafka', 'redis', 'clickhouse']) {
    faults[`restart ${name}`] = (page) => restart(name, page);
    if (ROUNDS > 1) faults[`freeze ${name}`] = () => freeze(services[name]);
  }
  return { weir, workers, faults, fill, everySiteIsFetched };
}

test(`three workers lose nothing and break no limit through faults, which the dashboard shows (seed ${SEED})`, {
  timeout: ROUNDS * 600_000,
}, async () => {
  const random = seededRandom(SEED);
  const web = await growingWeb(SEED, SITES);
  const { weir, workers, faults, fill, everySiteIsFetched } = await startFleet(web.sites, random);
  const limits = ['--max-rate', `${MAX_RATE}`, '--max-connections', `${MAX_CONNECTIONS}`];
  expect(await weir.run('seed', ...limits, ...web.seeds)).toMatchObject({ status: 0 });
  const [page] = await Promise.all([watchFleet(weir), fill()]);

  const nextFault = deck(Object.keys(faults), random);
  for (let left = ROUNDS * Object.keys(faults).length; left > 0; left--) {
    await sleep(1500 + random(1000));
    await everySiteIsFetched();
    const fault = nextFault();
    const silenceMs = await faults[fault](page);
    console.log(silenceMs ? `${fault}: its hosts waited ${(silenceMs / 1000).toFixed(1)} s` : fault);
    if (silenceMs) expect.soft(silenceMs, fault).toBeLessThan(TAKEOVER_MS);
  }
  await everySiteIsFetched();
  web.stopGrowing();
  expect(await weir.run('status', '--wait')).toMatchObject({ status: 0 });

  const promised = [...web.promised].sort();
  const served = web.sites.flatMap((site) =>
    pageHitsOf(site).flatMap(({ path, status }) => (status === 200 ? site.origin + path : [])),
  );
  console.log(`${promised.length} pages, served ${served.length} times`);
  expect([...new Set(served)].sort()).toEqual(promised);
  expect(urlsOf(await weir.sql('SELECT url FROM corpus'))).toEqual(promised);
  expect(urlsOf(await weir.sql('SELECT url FROM verdicts'))).toEqual(promised);
  const [fetches] = await weir.sql(
    "SELECT count() AS rows, uniqExact(id) AS ids FROM fetches WHERE kind = 'page' AND status = 200",
  );
  expect(fetches.rows).toBe(fetches.ids);
  expect(fetches.rows).toBeLessThanOrEqual(served.length);
  expect(JSON.parse((await weir.run('status', '--json')).stdout).jobs).toMatchObject([{ fetched: promised.length }]);
  await page.showsEnd({ documents: promised.length, workers: workers.length });

  for (const { hits, spec, host } of web.sites) {
    // Requests that were sent apart can reach a busy server together, but no more of them than may be open.
    expect(mostWithin(hits, 3000), host).toBeLessThanOrEqual(3 * MAX_RATE + MAX_CONNECTIONS);
    expect(mostOpen(hits), host).toBeLessThanOrEqual(MAX_CONNECTIONS);
    if (spec.robots) expect(mostWithin(hits, CRAWL_DELAY_MS - 20), host).toBe(1);
  }
  for (const { child, ended } of workers) {
    child.kill('SIGTERM');
    const { status, stderr } = await ended;
    expect(status, stderr).toBe(0);
  }
});
