// Crawls one site whose hidden capacity changes twice, prints how closely Weir followed it, and draws the run.
// node bench/rate-control.mjs [docs/rate-control.svg]
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crawl, query } from '../dist/index.js';
import { startTestWeb } from '../dist/testweb/test-web.js';

const CAPACITIES = [12, 24, 6];
const PHASE_SECONDS = 60;
const SECONDS = CAPACITIES.length * PHASE_SECONDS;
const BIN_SECONDS = 4;
const TOP_RATE = 40;

const capacityAt = (second) => CAPACITIES[Math.min(Math.floor(second / PHASE_SECONDS), CAPACITIES.length - 1)];

async function run() {
  const web = await startTestWeb({ sites: [{ pages: 5000, delayMs: 40, capacity: CAPACITIES[0] }] });
  const [site] = web.sites;
  const data = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const place = { data, env: {}, config: '/dev/null' };
  const stop = new AbortController();
  const secondOf = (ms) => (ms - (site.hits[0]?.at ?? ms)) / 1000;
  const timer = setInterval(() => {
    site.spec.capacity = capacityAt(secondOf(Date.now()));
    if (secondOf(Date.now()) >= SECONDS) stop.abort();
  }, 50);
  try {
    const job = { seeds: site.pageUrls, allowNet: '127.0.0.0/8', maxRate: 100, maxConnections: 8 };
    await crawl({ ...place, ...job, signal: stop.signal });
    const rows = await query('SELECT toUnixTimestamp64Milli(decided_at) AS at, rate FROM rates ORDER BY at', place);
    const during = ({ second }) => second < SECONDS;
    return {
      hits: site.hits.map(({ at, status }) => ({ second: secondOf(at), isRefused: status === 429 })).filter(during),
      limits: rows.map(({ at, rate }) => ({ second: secondOf(Number(at)), rate })).filter(during),
    };
  } finally {
    clearInterval(timer);
    await web.close();
    rmSync(data, { recursive: true });
  }
}

function draw({ hits, limits }) {
  const x = (second) => Math.round(50 + (second / SECONDS) * 720);
  const y = (rate) => Math.round(290 - (Math.min(rate, TOP_RATE) / TOP_RATE) * 250);
  const steps = (points) =>
    `M${x(points[0].second)} ${y(points[0].rate)}${points.map(({ second, rate }) => `H${x(second)}V${y(rate)}`).join('')}H${x(SECONDS)}`;
  const label = (left, top, text, more = '') => `<text x="${left}" y="${top}" ${more}>${text}</text>`;
  const every = (step, last) => Array.from({ length: last / step + 1 }, (_, index) => index * step);

  const served = every(BIN_SECONDS, SECONDS - BIN_SECONDS).map((from) => {
    const inBin = hits.filter(({ second, isRefused }) => !isRefused && second >= from && second < from + BIN_SECONDS);
    return { second: from, rate: inBin.length / BIN_SECONDS };
  });
  const capacity = CAPACITIES.map((rate, phase) => ({ second: phase * PHASE_SECONDS, rate }));
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 330" font-family="sans-serif" font-size="13">',
    '<title>Requests a second against the capacity of one site</title>',
    '<rect width="800" height="330" fill="#fff"/>',
    `<path d="${steps(served)}V${y(0)}H${x(0)}Z" fill="#cfe3f5"/>`,
    ...every(10, TOP_RATE).map(
      (rate) => `<path d="M50 ${y(rate)}H770" stroke="#0002"/>${label(42, y(rate) + 4, rate, 'text-anchor="end"')}`,
    ),
    ...every(30, SECONDS).map((second) => label(x(second), 312, `${second} s`, 'text-anchor="middle"')),
    `<path d="${steps(capacity)}" fill="none" stroke="#222" stroke-width="2" stroke-dasharray="6 4"/>`,
    `<path d="${steps(limits)}" fill="none" stroke="#1565c0" stroke-width="2"/>`,
    ...hits
      .filter(({ isRefused }) => isRefused)
      .map(({ second }) => `<circle cx="${x(second)}" cy="${y(0)}" r="3.5" fill="#c62828"/>`),
    label(24, 22, 'Requests a second'),
    label(330, 22, '╌ capacity'),
    label(430, 22, '━ rate set by Weir', 'fill="#1565c0"'),
    label(580, 22, '■ served', 'fill="#6d9fcb"'),
    label(670, 22, '● refused', 'fill="#c62828"'),
    '</svg>\n',
  ].join('\n');
}

const result = await run();
const refused = result.hits.filter(({ isRefused }) => isRefused).length;
const offered = CAPACITIES.reduce((sum, rate) => sum + rate * PHASE_SECONDS, 0);
const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;
console.log(`capacity used: ${percent(result.hits.length - refused, offered)}`);
console.log(`refused: ${percent(refused, result.hits.length)} (${refused} of ${result.hits.length})`);
if (process.argv[2]) writeFileSync(process.argv[2], draw(result));
