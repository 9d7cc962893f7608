// npm run build && node bench/startup.mjs [OTHER_CHECKOUT...]
// The CPU of the smallest commands, from start to exit: a crawl of one page into a new folder, and a query of it. Other
// checkouts, which must be built, take turns with this one. Needs Linux.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { startTestWeb } from '../dist/testweb/test-web.js';
import { median, meter } from './side-by-side/meter.mjs';

const RUNS = 7;

const checkouts = [fileURLToPath(new URL('..', import.meta.url)), ...process.argv.slice(2)].map((path) =>
  resolve(path),
);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_')));
const web = await startTestWeb({ sites: [{ pages: 1, weight: 'full' }] });
const COMMANDS = {
  'One page': ['crawl', web.sites[0].home, '--max-depth', '0', '--out', 'corpus.jsonl', '--allow-net', '127.0.0.0/8'],
  'SELECT 1': ['sql', 'SELECT 1'],
};

const costs = [];
try {
  for (let run = 0; run < RUNS; run++) {
    for (const checkout of checkouts) {
      const cwd = mkdtempSync(join(tmpdir(), 'weir-bench-'));
      try {
        for (const [command, words] of Object.entries(COMMANDS)) {
          const argv = [process.execPath, join(checkout, 'dist/cli/weir.js'), ...words];
          costs.push({ checkout, command, ...(await meter(argv, { cwd, env, servers: [] })) });
        }
      } finally {
        rmSync(cwd, { recursive: true });
      }
    }
  }
} finally {
  await web.close();
}

const cpuOf = (checkout, command) =>
  median(costs.filter((cost) => cost.checkout === checkout && cost.command === command).map((cost) => cost.cpuSeconds));
for (const command of Object.keys(COMMANDS)) {
  const [own, ...others] = checkouts.map((checkout) => cpuOf(checkout, command));
  const against = others.map(
    (cpu, at) => `, ${(own / cpu).toFixed(2)} of the ${cpu.toFixed(2)} s of ${checkouts[at + 1]}`,
  );
  console.log(`${command}: ${own.toFixed(2)} s of CPU${against.join('')}`);
}
