// CPU time to take an address and give it back, in pools of two sizes, free and exhausted.
import { newRow } from '../dist/egress/health/tiers.js';
import { Pool } from '../dist/egress/pool/pool.js';
import { jobSettings } from '../dist/schemas/settings/job.js';
import { workerSettings } from '../dist/schemas/settings/worker.js';

const ROUNDS = 300_000;
const MAX_RATIO = 10;
const OK = { kind: 'ok', status: 200, reason: '', detail: '', blame: 'none', retry: 'never' };
const TERMS = { pool: 'default', region: '', tags: [], retires_at: null, max_connections: 2, max_rate: 50 };
const requests = Array.from({ length: 1000 }, (_, site) => ({
  host: `site${site}.example`,
  job: 'default',
  priority: 0,
  isSecure: true,
  isSiteFile: false,
  history: [],
}));

function poolOf(size) {
  const job = jobSettings.parse({});
  const pool = new Pool({ settings: workerSettings.parse({}), settingsOf: () => job });
  for (let index = 0; index < size; index++) {
    const route = { kind: 'http', host: `p${index}.example`, port: 80 };
    pool.set({ ...newRow(route.host, TERMS), tier: 'hot', score: 60 + (index % 40) }, route);
  }
  return pool;
}

function microseconds(step) {
  for (let round = 0; round < ROUNDS; round++) step(round);
  const before = process.cpuUsage();
  for (let round = ROUNDS; round < 2 * ROUNDS; round++) step(round);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / ROUNDS;
}

function measure(size) {
  const pool = poolOf(size);
  const lend = microseconds((round) => pool.take(requests[round % 1000], round * 5).finish(OK, 0, round * 5));
  const full = poolOf(size);
  while (full.take(requests[0], 0));
  const refuse = microseconds((round) => {
    if (full.take(requests[round % 1000], round)) throw new Error('an exhausted pool lent an address');
  });
  console.log(
    `${String(size).padStart(6)} addresses: ${lend.toFixed(2)} µs to lend and take back, ${refuse.toFixed(2)} µs to refuse`,
  );
  return lend;
}

const small = measure(10);
const ratio = measure(10_000) / small;
console.log(`A thousand times the addresses cost ${ratio.toFixed(1)} times as much (at most ${MAX_RATIO})`);
if (ratio > MAX_RATIO) process.exitCode = 1;
