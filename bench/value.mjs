// Kept documents for a third of a site's pages, in learned order and breadth first.
// Usage: node bench/value.mjs [FOLDER], where FOLDER holds a static site, such as /usr/share/doc/python3.11/html.
import { once } from 'node:events';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { crawl } from '../dist/index.js';
import { startTestWeb } from '../dist/testweb/test-web.js';

const TYPES = { '.html': 'text/html; charset=utf-8', '.txt': 'text/plain; charset=utf-8' };

async function serveFolder(folder) {
  const server = createServer(async ({ url }, response) => {
    const { pathname } = new URL(url, 'http://localhost');
    const file = join(folder, pathname.endsWith('/') ? `${pathname}index.html` : pathname);
    const body = await readFile(file).catch(() => undefined);
    response
      .writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { seeds: [`http://127.0.0.1:${server.address().port}/`], close: () => server.close() };
}

async function serveListings() {
  const web = await startTestWeb({ sites: Array.from({ length: 4 }, () => ({ layout: 'listings', pages: 300 })) });
  return { seeds: web.sites.map(({ home }) => home), close: web.close };
}

async function compare(name, { seeds, close }) {
  async function run(label, settings) {
    const data = await mkdtemp(join(tmpdir(), 'weir-bench-'));
    try {
      const summary = await crawl({ seeds, data, env: {}, allowNet: '127.0.0.0/8', maxRate: 30, ...settings });
      const { fetched, documents, auc } = summary;
      console.log(`${name}, ${label}: ${documents} documents from ${fetched} pages, AUC ${auc?.toFixed(3)}`);
      return summary;
    } finally {
      await rm(data, { recursive: true });
    }
  }
  try {
    const { fetched } = await run('no limit', {});
    for (const order of ['breadth-first', 'value']) await run(order, { order, maxPages: Math.round(fetched / 3) });
  } finally {
    await close();
  }
}

const [folder] = process.argv.slice(2);
await (folder ? compare(folder, await serveFolder(folder)) : compare('listings', await serveListings()));
