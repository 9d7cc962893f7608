// How long each of the dashboard's views and the report take on a large corpus, beside one plain GROUP BY over it.
// node bench/views.mjs [DOCUMENTS] [DATA_FOLDER_TO_KEEP]. A folder that is there already is used as it is.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { dashboard, query, report } from '../dist/index.js';
import { fillCorpus } from './corpus-rows.mjs';

const [documents = '1000000', kept] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'weir-bench-'));
const place = { data: kept ?? join(scratch, 'data'), env: {}, config: '/dev/null' };

const DECIDING = { method: 'POST', headers: { 'weir-review': '1' } };
const samplesOf = (ask, ids) => ask(`samples?ids=${ids}`);
const search = (words) => (ask) => ask(`pages?shelf=all&search=${encodeURIComponent(words)}`);
const OVERVIEW = ['account', 'traffic', 'outlook', 'funnel', 'hosts', 'pool', 'fleet'];

async function review(ask, queue) {
  const [[id]] = await Promise.all([
    ask(`queue?queue=${queue}&start=8`),
    ask(`decisions?job=${queue === 'held' ? '' : 'default'}`),
  ]);
  await samplesOf(ask, id);
}

/** What each view asks for before it is whole. No two ask the same, so none meets an answer in the server's cache. */
const VIEWS = {
  overview: (ask) => Promise.all(OVERVIEW.map((name) => ask(name))),
  pages: (ask) => ask('pages?shelf=all'),
  'search for a URL': search('/articles/777777/'),
  'search for a common word': search('eta'),
  'search for a missing word': search('xylophone'),
  corpus: (ask) => Promise.all([ask('corpus'), ask('random?start=4').then((ids) => samplesOf(ask, ids))]),
  async bounds(ask) {
    const { kept } = (await ask('corpus?job=default')).scores[0];
    const sides = [kept.slice(48, 50), kept.slice(50, 52)].map((bins) => bins.flatMap(({ examples }) => examples));
    await Promise.all(sides.map((ids) => samplesOf(ask, ids)));
  },
  'review of held pages': (ask) => review(ask, 'held'),
  'review of a sample': (ask) => review(ask, 'sample'),
};

async function warehouseCpuMs() {
  const sql =
    "SELECT sum(value) / 1000 AS ms FROM system.events WHERE event IN ('UserTimeMicroseconds', 'SystemTimeMicroseconds')";
  return (await query(sql, place))[0].ms;
}

async function timed(name, work) {
  const [cpuBefore, before] = [await warehouseCpuMs(), performance.now()];
  const result = await work();
  const times = [performance.now() - before, (await warehouseCpuMs()) - cpuBefore].map((ms) =>
    `${Math.round(ms)} ms`.padStart(9),
  );
  const note = result?.searched < 1 ? `, having read ${Math.round(result.searched * 100)}% of the texts` : '';
  console.log(`${name.padEnd(28)}${times[0]}, and${times[1]} of the warehouse's CPU${note}`);
  return result;
}

async function measure(url) {
  async function ask(question, request) {
    const response = await fetch(`${url}api/${question}`, request);
    if (!response.ok) throw new Error(await response.text());
    return request ? response.text() : response.json();
  }
  // Parts that were just written are being merged, which is no cost of a view.
  while ((await query('SELECT 1 FROM system.merges', place)).length > 0)
    await new Promise((go) => setTimeout(go, 2000));
  await timed('baseline: GROUP BY host', () => query('SELECT host FROM corpus GROUP BY host LIMIT 1', place));
  for (const [name, view] of Object.entries(VIEWS)) await timed(name, () => view(ask));
  const [id] = await ask('random');
  for (const action of ['reject', 'undo'])
    await timed(`decision: ${action}`, () => ask(`review?action=${action}&job=default&id=${id}`, DECIDING));
  const { bytes } = await timed('report', () => report({ ...place, out: join(scratch, 'report.html') }));
  console.log(`The report has ${(bytes / 1e6).toFixed(2)} MB. The load was ${loadavg()[0].toFixed(1)}.`);
}

try {
  if (!existsSync(place.data)) await fillCorpus(place, Number(documents));
  const stop = new AbortController();
  let served;
  const url = await new Promise((onListening, reject) => {
    served = dashboard({ ...place, dashboard: 0, reviewing: true, signal: stop.signal, onListening }).catch(reject);
  });
  await measure(url).finally(() => stop.abort());
  await served;
} finally {
  rmSync(scratch, { recursive: true });
}
