// npm run bench [-- --seconds 20 --runs 3 --only weir,aiohttp --protocols http]
// Weir and its peers each crawl the same test web for the same time, and write the main text of each page.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { startServices } from '../../scripts/services/index.mjs';
import { CRAWLERS } from './crawlers.mjs';
import { median, meter } from './meter.mjs';
import { startWeb } from './web.mjs';

const { values } = parseArgs({
  options: {
    seconds: { type: 'string', default: '30' },
    runs: { type: 'string', default: '3' },
    only: { type: 'string', default: Object.keys(CRAWLERS).join() },
    protocols: { type: 'string', default: 'http,https' },
  },
});
const [seconds, runs] = [Number(values.seconds), Number(values.runs)];
const [names, protocols] = [values.only.split(','), values.protocols.split(',')];
if (!(seconds > 0 && runs >= 1)) throw new Error('--seconds and --runs take numbers above 0.');
if (!names.every((name) => name in CRAWLERS)) throw new Error(`--only takes ${Object.keys(CRAWLERS).join(', ')}.`);
if (!protocols.every((name) => /^https?$/.test(name))) throw new Error('--protocols takes http, https.');

async function runOnce({ command, needsServers }, protocol) {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const [seeds, out] = [join(folder, 'seeds.txt'), join(folder, 'corpus.jsonl')];
  const web = await startWeb(protocol, folder);
  const services = needsServers ? await startServices() : undefined;
  try {
    writeFileSync(seeds, web.seeds.join('\n'));
    const { argv, env } = command({ seeds, out, seconds });
    const inherited = Object.entries(process.env).filter(([name]) => !/^WEIR_|_proxy$/i.test(name));
    const cost = await meter(argv, {
      cwd: folder,
      env: { ...Object.fromEntries(inherited), ...web.env, ...services?.env, ...env },
      servers: services ? [services.kafka, services.redis, services.clickhouse].map(({ pid }) => pid()) : [],
    });
    const documents = readFileSync(out, 'utf8').split('\n').filter(Boolean).map(JSON.parse);
    const pages = new Set(documents.filter(web.hasItsText).map(({ url }) => url)).size;
    if (pages === 0) throw new Error(`${argv.join(' ')} gave no page's text.`);
    return { perSecond: pages / cost.seconds, cpuMs: (1000 * cost.cpuSeconds) / pages, peakMb: cost.peakMb };
  } finally {
    await Promise.all([web.close(), services?.close()]);
    rmSync(folder, { recursive: true });
  }
}

const rows = [];
for (const protocol of protocols) {
  const results = new Map(names.map((name) => [name, []]));
  // Taking turns spreads any drift in the machine's speed over all of them.
  for (let run = 1; run <= runs; run++) {
    for (const name of names) {
      const result = await runOnce(CRAWLERS[name], protocol);
      console.error(`${protocol}, run ${run}, ${name}: ${result.perSecond.toFixed(0)} pages a second`);
      results.get(name).push(result);
    }
  }
  const figure = (name, key) => median(results.get(name).map((result) => result[key]));
  for (const name of names) {
    const against = (key) =>
      results.has('aiohttp') ? ` (${(figure(name, key) / figure('aiohttp', key)).toFixed(2)}×)` : '';
    rows.push([
      CRAWLERS[name].title,
      protocol.toUpperCase(),
      figure(name, 'perSecond').toFixed(0) + against('perSecond'),
      figure(name, 'cpuMs').toFixed(1) + against('cpuMs'),
      figure(name, 'peakMb').toFixed(0),
    ]);
  }
}

console.log(
  `Medians of ${runs} runs of ${seconds} s, on ${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}\n`,
);
const table = [['Crawler', 'Over', 'Pages a second', 'CPU ms a page', 'Peak MB'], ...rows];
const widths = table[0].map((_, column) => Math.max(...table.map((row) => row[column].length)));
for (const row of table)
  console.log(
    row
      .map((cell, column) => cell.padEnd(widths[column]))
      .join('   ')
      .trimEnd(),
  );
