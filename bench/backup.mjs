// npm run build && node bench/backup.mjs [URLS] [HOSTS]
// Queues URLs, with a row of `origins` for each, then runs weir backup and weir restore. Default: 1,000,000 on 10,000 hosts.
// With the WEIR_* variables set, the restore goes to those servers, and a second backup is taken from them.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withSession } from '../dist/api/session.js';
import { encodeQueued } from '../dist/frontier/queues/entry-codec.js';
import { Job } from '../dist/jobs/job.js';
import { newJobRecord } from '../dist/jobs/job-table.js';
import { linksOfSeed } from '../dist/seeds/seed-links.js';
import { fingerprintsOf } from '../dist/urls/identity.js';
import { meter } from './side-by-side/meter.mjs';

const [urls = 1_000_000, hosts = 10_000] = process.argv.slice(2).map(Number);
const BATCH = 10_000;
const MAX_MB = 500;
const WEIR = fileURLToPath(new URL('../dist/cli/weir.js', import.meta.url));

const job = new Job(newJobRecord('default', {}, 0));
const [template] = linksOfSeed({ url: 'https://www.site.test/' }, '', { get: () => job }, Date.now());

/** The random part keeps the file from packing better than real URLs do. */
function linkOf(id) {
  const origin = `https://www.site-${id % hosts}.test`;
  const url = `${origin}/articles/${id}/${randomBytes(12).toString('base64url')}`;
  return {
    ...template,
    url,
    seed: `${origin}/`,
    parent: `${origin}/section/${id % 97}`,
    anchor: `Story ${id}`,
    depth: 2,
  };
}

function candidateOf(link, order) {
  const payload = encodeQueued({ link, spent: 0, history: [] });
  const entry = { group: 'ready/default', origin: link.seed.slice(0, -1), order, payload };
  return { fingerprint: fingerprintsOf(link)[0], entry };
}

async function fill({ backends: { frontier, warehouse } }) {
  const lease = await frontier.acquire(0, 3_600_000);
  for (let first = 0; first < urls; first += BATCH) {
    const links = Array.from({ length: Math.min(BATCH, urls - first) }, (_, index) => linkOf(first + index));
    await frontier.admit(
      lease,
      links.map((link, index) => candidateOf(link, first + index)),
    );
    await warehouse.insert('origins_rows', links);
  }
}

const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
const file = join(folder, 'crawl.backup');
const laptop = { data: join(folder, 'source'), env: {} };
const target = { data: join(folder, 'target'), env: { ...process.env, WEIR_NAMESPACE: `bench_${Date.now()}` } };
const steps = [['backup', laptop], ['restore', target], ...(process.env.WEIR_REDIS ? [['backup', target]] : [])];
try {
  await withSession(laptop, 'worker', fill);
  for (const [command, { data, env }] of steps) {
    const cost = await meter([process.execPath, WEIR, command, file, '--data', data], { env, servers: [] });
    const fileMb = statSync(file).size / 1e6;
    console.log(
      `${command}, ${env.WEIR_REDIS ? 'servers' : 'embedded'}: ${cost.seconds.toFixed(0)} s, ` +
        `${cost.cpuSeconds.toFixed(0)} s of CPU, ${cost.peakMb.toFixed(0)} MB at the peak, a file of ${fileMb.toFixed(0)} MB`,
    );
    if (command === 'backup' && urls <= 1_000_000 && Math.max(cost.peakMb, fileMb) > MAX_MB) process.exitCode = 1;
  }
  const { groups } = await withSession(target, 'reader', ({ backends }) => backends.frontier.totals());
  if (groups['ready/default'] !== urls) throw new Error(`Restored ${groups['ready/default']} of ${urls} URLs.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
