// crawlee-crawler.mjs SEEDS OUT SECONDS FOLDER_WITH_ITS_PACKAGES
import { openSync, readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { totalmem } from 'node:os';

const [seedFile, outFile, seconds, packages] = process.argv.slice(2);
const load = createRequire(`${packages}/`);
const { CheerioCrawler, Configuration } = load('@crawlee/cheerio');
const { Readability } = load('@mozilla/readability');
const { DOMParser } = load('linkedom');

const out = openSync(outFile, 'w');

async function requestHandler({ request, body, enqueueLinks }) {
  await enqueueLinks({ strategy: 'same-hostname' });
  const article = new Readability(new DOMParser().parseFromString(String(body), 'text/html')).parse();
  writeSync(out, `${JSON.stringify({ url: request.url, text: article?.textContent ?? '' })}\n`);
}

// Crawlee starts slowly and keeps to a quarter of the memory, unless it is told otherwise.
const scaling = { minConcurrency: 32, maxConcurrency: 100 };
const inMemory = new Configuration({ persistStorage: false, memoryMbytes: Math.round(totalmem() / 2 ** 20) });

setTimeout(process.exit, seconds * 1000);
await new CheerioCrawler({ requestHandler, respectRobotsTxtFile: true, ...scaling }, inMemory).run(
  readFileSync(seedFile, 'utf8').split('\n'),
);
