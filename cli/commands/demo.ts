import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Progress } from '../../runtime/progress.ts';
import { logSummary } from '../crawl-report.ts';
import { interruption } from '../interrupt.ts';
import { print, terminal } from '../terminal.ts';

const PROXY_DIES_AFTER_PAGES = 100;

interface DemoFlags {
  data?: string;
  out?: string;
  dashboard?: string;
}

async function runDemo({
  data = mkdtempSync(join(tmpdir(), 'weir-demo-')),
  out,
  dashboard = '0',
}: DemoFlags): Promise<void> {
  const signal = interruption();
  const [{ startDemoWeb }, { reportOn }, { crawl }, { progressLine }] = await Promise.all([
    import('../demo/web.ts'),
    import('../demo/report.ts'),
    import('../../api/crawl.ts'),
    import('../progress-line.ts'),
  ]);
  const web = await startDemoWeb();
  const line = progressLine();
  let hasDied = false;
  function onProgress(progress: Progress): void {
    line.onProgress(progress);
    if (hasDied || !progress.jobs.some(({ fetched }) => fetched >= PROXY_DIES_AFTER_PAGES)) return;
    hasDied = true;
    terminal.log.info(`The proxy ${web.killProxy()} has just died.`);
  }

  // The demo keeps to its own folder, whatever servers the environment names.
  const place = { data, env: {}, config: '/dev/null', log: terminal.log };
  try {
    terminal.log.info(`Crawling ${web.seeds.length} built-in sites through a pool of proxies, all on loopback.`);
    const network = { allowNet: '127.0.0.0/8', proxies: web.proxyList, egress: { scoreEvery: '2s' }, maxRate: 12 };
    const run = { seeds: web.seeds, job: 'demo', timeLimit: '45s', out, dashboard, signal, ...line, onProgress };
    // Its sites end with it, so there is no next crawl to advise on.
    logSummary({ ...(await crawl({ ...place, ...network, ...run })), next: [] });
  } finally {
    await web.close();
  }
  print(`\n${await reportOn(place, web.throttledHost)}\n`);
  print(`Look around:\n  weir dashboard --data ${data}`);
  print(`  weir sql --data ${data} "SELECT url, title, word_count FROM corpus LIMIT 5"`);
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('crawl a built-in test web on loopback, with no network, and show the result')
    .option('--data <dir>', 'where to keep the result (default: a new temporary folder)')
    .option('--out <file>', 'also write the corpus to this file')
    .option('--dashboard <port>', 'where to serve the dashboard meanwhile (default: any free port)')
    .action(runDemo);
}
