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

/** What each view asks for before it is whole. No two ask the same, so none meets an answer in the server's cache. */
const VIEWS = {
  pages: (ask) => ask('pages'),
};

async function timed(name, work) {
  const before = performance.now();
  const result = await work();
  console.log(name.padEnd(32), `${Math.round(performance.now() - before)} ms`.padStart(9));
  return result;
}

async function measure(url) {
  async function ask(question) {
    const response = await fetch(`${url}api/${question}`);
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  // Parts that were just written are being merged, which is no cost of a view.
  while ((await query('SELECT 1 FROM system.merges', place)).length > 0)
    await new Promise((go) => setTimeout(go, 2000));
  await timed('baseline: GROUP BY host', () => query('SELECT host FROM corpus GROUP BY host LIMIT 1', place));
  for (const [name, view] of Object.entries(VIEWS)) await timed(name, () => view(ask));
}

try {
  if (!existsSync(place.data)) await timed('filling the warehouse', () => fillCorpus(place, Number(documents)));
  const stop = new AbortController();
  let served;
  const url = await new Promise((onListening, reject) => {
    served = dashboard({ ...place, dashboard: 0, signal: stop.signal, onListening }).catch(reject);
  });
  await measure(url).finally(() => stop.abort());
  await served;
  const { bytes } = await timed('report, with start-up', () => report({ ...place, out: join(scratch, 'report.html') }));
  console.log(`The report has ${(bytes / 1e6).toFixed(2)} MB. The load was ${loadavg()[0].toFixed(1)}.`);
} finally {
  rmSync(scratch, { recursive: true });
}
