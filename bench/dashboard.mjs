// How long each of the dashboard's questions takes with many hosts, beside one plain GROUP BY over the same requests.
// node bench/dashboard.mjs [HOSTS] [DATA_FOLDER_TO_KEEP]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { withSession } from '../dist/api/session.js';
import { dashboard, run, seed, setLive, status } from '../dist/index.js';

const [hosts = '100000', kept] = process.argv.slice(2);
const HOSTS = Number(hosts);
const REQUESTS = HOSTS * 10;
const place = { data: kept ?? mkdtempSync(join(tmpdir(), 'weir-bench-')), env: {}, config: '/dev/null' };
const sql = (statement) => withSession(place, 'reader', ({ backends }) => backends.warehouse.render(statement, 'Null'));

// Degraded mode holds every URL in its queue, so nothing is fetched.
await seed({ ...place, seeds: Array.from({ length: HOSTS }, (_, index) => ({ url: `http://site${index}.test/` })) });
await setLive({ minPriority: 1 }, place);
const admitted = new AbortController();
const worker = run({ ...place, stages: ['ingest', 'crawl'], signal: admitted.signal });
while ((await status(place)).jobs[0]?.queued !== HOSTS);
admitted.abort();
await worker;

const rows = (count) => `FROM (SELECT number AS n, toString(cityHash64(n)) AS id, 'default' AS job,
  concat('site', toString(n % ${HOSTS}), '.test') AS host, concat('http://', host, '/', toString(n)) AS url,
  now64(3) - toIntervalMillisecond(cityHash64(n) % 600000) AS at FROM numbers(${count}))`;
await sql(`INSERT INTO fetches_rows (id, job, url, host, domain, outcome, latency_ms, started_at)
  SELECT id, job, url, host, host, if(n % 37 = 0, 'error', 'ok'), 50 + n % 400, at ${rows(REQUESTS)}`);
await sql(`INSERT INTO verdicts_rows (id, job, url, host, verdict, decided_at)
  SELECT id, job, url, host, if(n % 5 = 0, 'too-short', 'kept'), at ${rows(REQUESTS)}`);
await sql(`INSERT INTO corpus_rows (id, job, url, host, title, language, fetched_at)
  SELECT id, job, url, host, concat('Title ', id), 'en', at ${rows(REQUESTS)} WHERE n % 5 != 0`);
await sql(`INSERT INTO rates_rows (host, rate, breaker, decided_at, expires_at)
  SELECT host, 2, if(n % 1001 = 0, 'open', 'closed'), at, at + INTERVAL 1 HOUR ${rows(HOSTS * 2)}`);

const stop = new AbortController();
let served;
const url = await new Promise((onListening) => {
  served = dashboard({ ...place, dashboard: 0, signal: stop.signal, onListening });
});
async function timed(name, work) {
  const before = performance.now();
  const bytes = (await work()).length;
  console.log(
    name.padEnd(34),
    `${Math.round(performance.now() - before)} ms`.padStart(9),
    `${bytes} bytes`.padStart(14),
  );
}

await fetch(`${url}readyz`);
await timed('baseline: GROUP BY host', () => sql('SELECT host, count() FROM fetches GROUP BY host'));
const questions = ['fleet', 'traffic', 'funnel', 'outlook', 'hosts', 'hosts?sort=queued', 'hosts?search=site777'];
for (const question of [...questions, 'host?host=site7.test', 'pages', 'explain?target=http://site7.test/7']) {
  await timed(question, async () => {
    const response = await fetch(`${url}api/${question}`);
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  });
}
stop.abort();
await served;
if (!kept) rmSync(place.data, { recursive: true });
