// npm run build && npm run -s services -- node bench/scheduler.mjs [--sample FRACTION] [--mode MODE] [URLS...]
// Runs the crawl stage itself over a backlog of 100 URLs a host: one process admits it, and a second resumes it and
// dispatches and settles it. Requests are answered at once, and results are dropped. The worker is told that it has 1 GB.
// Default: 100,000 URLs.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { parseArgs } from 'node:util';
import { Redis } from 'ioredis';
import { withSession } from '../dist/api/session.js';
import { partitionOf } from '../dist/backends/partitioner.js';
import { JobTable, newJobRecord } from '../dist/jobs/job-table.js';
import { batch } from '../dist/operators/batch.js';
import { busReader } from '../dist/runtime/bus-reader.js';
import { StageInput } from '../dist/runtime/runner/stage-input.js';
import { lingerMs } from '../dist/runtime/runner/stage-runner.js';
import { Tables } from '../dist/runtime/tables.js';
import { write } from '../dist/schemas/topic.js';
import { topics } from '../dist/schemas/topics.js';
import { until } from '../dist/support/wait.js';
import { crawl } from '../dist/topologies/crawl.js';
import { graph } from '../dist/topologies/graph.js';

const URLS_A_HOST = 100;
/** A host's URLs come this many at a time, as pages bring links. */
const LINKS_A_PAGE = 20;
const BATCH = 1000;

const UNPACED = { maxRate: 1e6, maxConnections: 8 };
const PAGE = { status: 200, headers: { 'content-type': 'text/html' }, body: Buffer.alloc(0), wireBytes: 0 };
const NO_FILE = { ...PAGE, status: 404 };

const originOf = (host) => `https://www.site-${host}.com`;

function linkOf(host, page) {
  const origin = originOf(host);
  return {
    job: 'default',
    url: `${origin}/articles/${page}/a-title-of-usual-length`,
    kind: 'page',
    bare: false,
    priority: 0,
    metadata: {},
    round: '',
    again: '',
    seed: `${origin}/`,
    parent: `${origin}/section/${page % 7}`,
    anchor: 'An anchor',
    depth: 2,
    hops: 0,
    found_at: Date.now(),
    modified_at: null,
    visit: null,
  };
}

function* batchesOf(hosts) {
  let links = [];
  for (let first = 0; first < URLS_A_HOST; first += LINKS_A_PAGE) {
    for (const host of hosts) {
      for (let page = first; page < first + LINKS_A_PAGE; page++) links.push(linkOf(host, page));
      if (links.length < BATCH) continue;
      yield links;
      links = [];
    }
  }
  if (links.length > 0) yield links;
}

/** Runs the crawl stage with no bus between it and `use`. */
function withStage(data, { paused, get }, use) {
  const control = { memoryLimit: '1GB', startRate: UNPACED.maxRate, startConnections: UNPACED.maxConnections };
  return withSession({ data, control }, 'worker', async ({ backends, records, settings, log }) => {
    await records.publish([write(topics.jobs, { ...newJobRecord('default', UNPACED, Date.now()), paused })]);
    const jobs = new JobTable(records, { log });
    await jobs.refresh();
    const createHttp = () => ({ get, close: async () => {} });
    const context = { ...backends, workerId: 'bench', settings: settings.worker, jobs, log, createHttp };
    const tables = new Tables(records, log);
    const input = await StageInput.open(crawl, tables);
    const stage = await crawl.build(input, {
      ...context,
      bus: busReader(records, tables, graph),
      mayFetch: () => true,
    });
    const partitions = Array.from({ length: backends.bus.partitions }, (_, partition) => partition);
    input.assign(partitions);

    stage.output$.pipe(batch({ maxWaitMs: lingerMs })).subscribe((outputs) => {
      for (const { receipts } of outputs) for (const redeem of receipts) redeem();
    });
    const admit = (values, partition) =>
      new Promise((receipt) => input.send(topics.links, { values, partition, receipt }));
    const result = await use({ frontier: backends.frontier, partitions, admit });
    input.stop$.next();
    await Promise.all([stage.close(), tables.close()]);
    return { ...result, peakMb: process.resourceUsage().maxRSS / 1024 };
  });
}

/** Runs `work`, which counts what it did, and gives the rate and the CPU for each, Redis's included. */
async function measure(work) {
  const redis = process.env.WEIR_REDIS && new Redis(process.env.WEIR_REDIS);
  const cpuUs = async () => {
    const { user, system } = process.cpuUsage();
    const inRedis = [...(redis ? await redis.info('cpu') : '').matchAll(/^used_cpu_(?:sys|user):(\S+)/gm)];
    return inRedis.reduce((sum, [, seconds]) => sum + seconds * 1e6, user + system);
  };
  const [startUs, start] = [await cpuUs(), performance.now()];
  const count = await work();
  const result = {
    perSecond: (1000 * count) / (performance.now() - start),
    cpuUs: ((await cpuUs()) - startUs) / count,
  };
  redis?.disconnect();
  return result;
}

const load = (data, urls) =>
  withStage(data, { paused: true }, ({ frontier, partitions, admit }) => {
    const hostsOf = partitions.map(() => []);
    for (let host = 0; host < urls / URLS_A_HOST; host++)
      hostsOf[partitionOf(topics.links.keyOf({ url: `${originOf(host)}/` }), partitions.length)].push(host);
    return measure(async () => {
      await Promise.all(
        hostsOf.map(async (hosts, partition) => {
          for (const links of batchesOf(hosts)) await admit(links, partition);
        }),
      );
      const queued = (await frontier.totals()).groups['ready/default'];
      if (queued !== urls) throw new Error(`Queued ${queued}, not ${urls}.`);
      return queued;
    });
  });

function resume(data, wanted) {
  let firstRequestMs;
  let firstPageMs;
  async function get({ url }) {
    firstRequestMs ??= performance.now();
    if (!url.includes('/articles/')) return NO_FILE;
    firstPageMs ??= performance.now();
    return PAGE;
  }
  return withStage(data, { paused: false, get }, async ({ frontier }) => {
    const settled = async () => (await frontier.totals()).counters['fetched/default'] ?? 0;
    const result = await measure(() => until(async () => (await settled()) >= wanted, 100).then(settled));
    return { ...result, firstRequestMs, firstPageMs };
  });
}

async function runOne(mode, urls, sample) {
  const namespace = `bench${randomBytes(4).toString('hex')}`;
  const env = mode === 'servers' ? { ...process.env, WEIR_NAMESPACE: namespace } : { PATH: process.env.PATH };
  const data = mkdtempSync(`${tmpdir()}/weir-bench-`);
  // Each step has a process of its own, so that its peak memory is its own, and the second is a real restart.
  const step = (name, count) => {
    const args = [...process.execArgv, process.argv[1], '--step', name, data, String(count)];
    return JSON.parse(execFileSync(process.execPath, args, { env }));
  };
  try {
    return { admitted: step('load', urls), settled: step('resume', urls * sample) };
  } finally {
    rmSync(data, { recursive: true });
    const redis = env.WEIR_REDIS && new Redis(env.WEIR_REDIS);
    for await (const keys of redis?.scanStream({ match: `${namespace}:*`, count: 5000 }) ?? [])
      if (keys.length > 0) await redis.del(keys);
    redis?.disconnect();
  }
}

const whole = (number) => Math.round(number).toLocaleString('en');
const describe = ({ perSecond, cpuUs, peakMb }) =>
  `${whole(perSecond)} a second; ${cpuUs.toFixed(1)} µs of CPU each; worker's peak memory ${whole(peakMb)} MB`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { step: { type: 'string' }, sample: { type: 'string', default: '1' }, mode: { type: 'string' } },
});
if (values.step) {
  console.log(JSON.stringify(await { load, resume }[values.step](positionals[0], Number(positionals[1]))));
  process.exit();
}
const sizes = positionals.length > 0 ? positionals.map(Number) : [100_000];
const sample = Number(values.sample);
const modes = values.mode ? [values.mode] : ['embedded', 'servers'];
if (!sizes.every((urls) => urls > 0 && urls % URLS_A_HOST === 0)) throw new Error('Sizes are multiples of 100.');
if (!(sample > 0 && sample <= 1)) throw new Error('The sample is a fraction above 0, and at most 1.');
if (modes.includes('servers') && !process.env.WEIR_REDIS) throw new Error('Run this under npm run services.');
for (const mode of modes) {
  const costs = [];
  for (const urls of sizes) {
    const { admitted, settled } = await runOne(mode, urls, sample);
    console.log(`\n${mode}: ${whole(urls)} URLs over ${whole(urls / URLS_A_HOST)} hosts`);
    console.log(`  admitted: ${describe(admitted)}`);
    console.log(`  dispatched and settled, ${whole(urls * sample)} of them: ${describe(settled)}`);
    console.log(
      `  restart: first request after ${whole(settled.firstRequestMs)} ms, first page after ${whole(settled.firstPageMs)} ms`,
    );
    costs.push(admitted.cpuUs + settled.cpuUs);
  }
  if (sizes.length > 1)
    console.log(`  CPU for a URL, last size against first: ${(costs.at(-1) / costs[0]).toFixed(2)}`);
}
