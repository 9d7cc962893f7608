// npm run build && npm run -s services -- node bench/latency.mjs [PAGES_A_SECOND]
// A worker's cost while it is idle, and then the time from a site's response to a consumer of the corpus topic.
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { seed } from '../dist/index.js';
import { sleep, until } from '../dist/support/wait.js';
import { startTestWeb } from '../dist/testweb/test-web.js';
import { installSystemPackages } from '../scripts/system-packages.mjs';
import { cpuOf } from './side-by-side/meter.mjs';

const WEIR = fileURLToPath(new URL('../dist/cli/weir.js', import.meta.url));
const [SITES, SECONDS, SETTLE_MS, IDLE_MS] = [50, 30, 15_000, 20_000];
const maxRate = Number(process.argv[2] ?? 100) / SITES;
if (!process.env.WEIR_KAFKA) throw new Error('Run this under npm run services.');
installSystemPackages(['kcat']);

const namespace = `bench${randomBytes(4).toString('hex')}`;
const env = { ...process.env, WEIR_NAMESPACE: namespace };
const pages = Math.ceil(maxRate * SECONDS);
const web = await startTestWeb({ sites: Array(SITES).fill({ pages, weight: 'full', gzip: true }) });
execFileSync(process.execPath, [WEIR, 'init'], { env, stdio: 'ignore' });
const worker = spawn(process.execPath, [WEIR, 'run', '--allow-net', '127.0.0.0/8'], { env, stdio: 'ignore' });
const reading = ['-b', env.WEIR_KAFKA, '-C', '-q', '-u', '-X', 'fetch.wait.max.ms=50', '-t', `${namespace}.corpus`];
const consumer = spawn('kcat', reading, { stdio: ['ignore', 'pipe', 'inherit'] });

try {
  await sleep(SETTLE_MS);
  const before = cpuOf(worker.pid).own;
  await sleep(IDLE_MS);
  console.log(`Idle worker: ${((100_000 * (cpuOf(worker.pid).own - before)) / IDLE_MS).toFixed(1)}% of a core`);

  const arrivals = new Map();
  createInterface(consumer.stdout).on('line', (line) => arrivals.set(JSON.parse(line).url, Date.now()));
  await seed({ env, maxRate, seeds: web.sites.map(({ home }) => home) });
  if (!(await until(() => arrivals.size === SITES * pages, 200, 4000 * SECONDS)))
    throw new Error(`Only ${arrivals.size} of ${SITES * pages} documents came.`);

  const delays = web.sites
    .flatMap(({ origin, hits }) => hits.map(({ path, doneAt }) => arrivals.get(origin + path) - doneAt))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const quantile = (share) => delays[Math.floor(share * delays.length)].toFixed(0);
  console.log(`From response to the corpus topic: median ${quantile(0.5)} ms, 99th percentile ${quantile(0.99)} ms`);
} finally {
  consumer.kill();
  worker.kill();
  await Promise.all([once(worker, 'exit'), web.close()]);
}
