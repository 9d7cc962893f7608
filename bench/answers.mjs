// npm run build && npm run -s services -- node bench/answers.mjs [SEEDS] [KILLS]
// Publishes seeds of every kind with kcat while two workers are killed in turn, and checks that each seed has one
// outcome, the same on weir.results and in SQL. Default: 10,000 seeds and 6 kills.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { applyJobs, query, status } from '../dist/index.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { startTestWeb } from '../dist/testweb/test-web.js';

const [count = 10_000, kills = 6] = process.argv.slice(2).map(Number);
const WEIR = fileURLToPath(new URL('../dist/cli/weir.js', import.meta.url));
const PAGE_LIMIT = 50;
const env = { ...process.env, WEIR_NAMESPACE: `bench_${Date.now()}`, WEIR_PARTITIONS: '4' };
const random = seededRandom(1);
const pick = (items) => items[random(items.length)];

/** What a seed of each kind may be told. Where there are two, just one of the seeds that share a page is kept. */
const ALLOWED = {
  page: /^kept/,
  moved: /^kept/,
  away: /^kept/,
  copy: /^kept|^dropped duplicate/,
  twice: /^kept|^seen/,
  forbidden: /^dropped robots-disallowed/,
  missing: /^failed http-error/,
  dead: /^failed/,
  limited: /^kept|^dropped page-limit/,
  refetched: /^kept/,
};

function answer({ url }, response) {
  const [, kind, name] = url.split('/');
  const movedTo = (location) => response.writeHead(301, { location }).end();
  if (url === '/robots.txt') return response.end('User-agent: *\nDisallow: /forbidden');
  if (kind === 'moved') return movedTo(`/page/${name}`);
  if (kind === 'away') return movedTo(`${sites[name % sites.length].origin}/page/${name}`);
  if (kind === 'missing' || !(kind in ALLOWED)) return response.writeHead(404).end();
  const { title, paragraphs } = writeProse('en', seededRandom(kind === 'copy' ? count : Number(name)), 'marker');
  response.writeHead(200, { 'content-type': 'text/html' });
  response.end(`<title>${title}</title><article><p>${paragraphs.join('</p><p>')}</p></article>`);
}

const web = await startTestWeb({ sites: Array.from({ length: 90 }, () => ({ routes: { '*': answer } })) });
const [sites, dead] = [web.sites.slice(0, 40), web.sites.slice(40)];
await Promise.all(dead.map((site) => site.close()));

const kinds = Object.keys(ALLOWED).filter((kind) => kind !== 'refetched');
const seeds = Array.from({ length: count }, (_, number) => {
  const kind = pick(kinds);
  const { origin } = pick(kind === 'dead' ? dead : sites);
  const url = kind === 'twice' ? `${sites[0].origin}/twice/${count + 1}` : `${origin}/${kind}/${number}`;
  return { url, job: kind === 'limited' ? 'limited' : 'all', metadata: { kind, number } };
});
const ofKind = (kind) => seeds.filter(({ metadata }) => metadata.kind === kind);

function kcat(topic, flags, input = '') {
  const args = [...flags, '-b', env.WEIR_KAFKA, '-t', `${env.WEIR_NAMESPACE}.${topic}`];
  const running = promisify(execFile)('kcat', args, { maxBuffer: 2 ** 30 });
  running.child.stdin.end(input);
  return running;
}
const publish = (some) => kcat('seeds', ['-P'], some.map((each) => JSON.stringify(each)).join('\n'));
const startWorker = () =>
  spawn(process.execPath, [WEIR, 'run', '--allow-net', '127.0.0.0/8', '--threads', '1', '--time-limit', '20m'], {
    env,
    stdio: 'ignore',
  });
const pageHits = () => sites.reduce((sum, { hits }) => sum + hits.length, 0);

async function publishUnderFire(workers) {
  const share = Math.ceil(count / kills);
  for (let kill = 0; kill < kills; kill++) {
    const before = pageHits();
    await publish(seeds.slice(kill * share, (kill + 1) * share));
    while (pageHits() < before + share / 4) await sleep(20);
    await sleep(random(1000));
    // Every third time, the whole fleet dies.
    for (const place of kill % 3 === 2 ? [0, 1] : [kill % 2]) {
      workers[place].kill('SIGKILL');
      workers[place] = startWorker();
    }
    console.error(`Kill ${kill + 1}, after ${pageHits()} requests`);
  }
}

async function refetchSome() {
  const again = ofKind('page')
    .slice(0, count / 100)
    .map((seed, index) => ({ ...seed, refetch: true, metadata: { kind: 'refetched', number: count + index } }));
  const before = pageHits();
  await publish(again);
  await status({ env, wait: true });
  seeds.push(...again);
  return pageHits() - before >= again.length ? [] : ['some seeds with refetch were not fetched'];
}

function faultsIn(records, rows) {
  const told = seeds.map(() => new Set());
  for (const { id, metadata, outcome, reason } of [...records, ...rows])
    told[metadata.number].add(`${outcome} ${reason} ${id}`);
  const toldOf = ({ metadata }) => [...told[metadata.number]];
  const kept = (kind) => ofKind(kind).filter((seed) => /^kept/.test(toldOf(seed))).length;
  return [
    ...seeds
      .filter((seed) => toldOf(seed).length !== 1 || !ALLOWED[seed.metadata.kind].test(toldOf(seed)))
      .map((seed) => `${seed.url} was told: ${toldOf(seed).join(', ') || 'nothing'}`),
    ...Object.entries({ copy: 1, twice: 1, limited: PAGE_LIMIT })
      .filter(([kind, most]) => kept(kind) < 1 || kept(kind) > most)
      .map(([kind]) => `${kept(kind)} seeds of the kind ${kind} were kept`),
    ...(new Set(records.map(({ id }) => id)).size === seeds.length ? [] : ['the topic lacks results']),
    ...(rows.length === seeds.length ? [] : [`the view has ${rows.length} rows`]),
  ];
}

const settings = { maxDepth: 0, maxRate: 100, retries: 1 };
await applyJobs({ env, jobs: { all: settings, limited: { ...settings, maxPages: PAGE_LIMIT } } });
const workers = [startWorker(), startWorker()];
try {
  await publishUnderFire(workers);
  await status({ env, wait: true });
  const faults = await refetchSome();
  const { stdout } = await kcat('results', ['-C', '-e', '-q']);
  const records = stdout.trim().split('\n').map(JSON.parse);
  const rows = await query('SELECT id, metadata, outcome, reason FROM results', { env });
  faults.push(...faultsIn(records, rows));
  const tally =
    "SELECT metadata['kind'] AS kind, outcome, reason, count() AS seeds FROM results GROUP BY ALL ORDER BY ALL";
  console.table(await query(tally, { env }));
  console.log(`${seeds.length} seeds, ${records.length} records, ${rows.length} rows, ${faults.length} faults`);
  for (const fault of faults.slice(0, 20)) console.log(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await Promise.all(workers.map((worker) => worker.kill('SIGKILL') && once(worker, 'close')));
  await Promise.all(sites.map((site) => site.close()));
}
