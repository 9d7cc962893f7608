import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { SiteSpec } from '../../testweb/test-web.ts';
import { logSummary, progressLine } from '../crawl-report.ts';
import { formatTable } from '../format.ts';
import { interruption } from '../interrupt.ts';
import { print, terminal } from '../terminal.ts';

const SITES: SiteSpec[] = [
  { language: 'en', pages: 60, weight: 'full', gzip: true, sitemap: true },
  { language: 'en', pages: 40, duplicateEvery: 4 },
  { language: 'de', pages: 30, layout: 'listings' },
  { language: 'zh', pages: 40, feed: true },
  { language: 'ja', pages: 40, delayMs: 60 },
];

const BY_LANGUAGE =
  'SELECT language, count() AS documents, sum(word_count) AS words, any(title) AS title FROM corpus GROUP BY language ORDER BY language';

async function runDemo({
  data = mkdtempSync(join(tmpdir(), 'weir-demo-')),
  out,
}: {
  data?: string;
  out?: string;
}): Promise<void> {
  const signal = interruption();
  const [{ startTestWeb }, { crawl, query }] = await Promise.all([
    import('../../testweb/test-web.ts'),
    import('../../index.ts'),
  ]);
  const web = await startTestWeb({ sites: SITES });
  // The demo keeps to its own folder, whatever servers the environment names.
  const place = { data, env: {}, config: '/dev/null', log: terminal.log };
  try {
    terminal.log.info(`Crawling ${web.sites.length} built-in sites on loopback.`);
    const seeds = web.sites.map(({ home }) => home);
    logSummary(
      await crawl({
        ...place,
        seeds,
        out,
        job: 'demo',
        allowNet: '127.0.0.0/8',
        maxRate: 25,
        signal,
        onProgress: progressLine(),
      }),
    );
  } finally {
    await web.close();
  }
  const rows = await query<{ language: string; documents: number; words: number; title: string }>(BY_LANGUAGE, place);
  print(`\n${formatTable(['LANGUAGE', 'DOCUMENTS', 'WORDS', 'A TITLE'], rows.map(Object.values))}\n`);
  print(`Ask your own questions:\n  weir sql --data ${data} "SELECT url, title, word_count FROM corpus LIMIT 5"`);
}

export function demoCommand(program: Command): void {
  program
    .command('demo')
    .description('crawl a built-in test web on loopback, with no network, and show the result')
    .option('--data <dir>', 'where to keep the result (default: a new temporary folder)')
    .option('--out <file>', 'also write the corpus to this file')
    .action(runDemo);
}
