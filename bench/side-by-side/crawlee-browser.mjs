// crawlee-browser.mjs SEEDS OUT CHROMIUM FOLDER_WITH_ITS_PACKAGES
import { openSync, readFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { totalmem } from 'node:os';

const [seedFile, outFile, executablePath, packages] = process.argv.slice(2);
const { Configuration, PlaywrightCrawler } = createRequire(`${packages}/`)('@crawlee/playwright');

const out = openSync(outFile, 'w');

/** Told where the text is, Crawlee neither waits for the page to settle nor looks for its main text. */
async function requestHandler({ request, page }) {
  await page.waitForSelector('article p');
  writeSync(out, `${JSON.stringify({ url: request.url, text: await page.innerText('article') })}\n`);
}

// As many tabs as Weir has by default, and like it with no GPU to emulate.
const scaling = { minConcurrency: 4, maxConcurrency: 4 };
const launchContext = { launchOptions: { executablePath, args: ['--disable-gpu'] } };
const inMemory = new Configuration({ persistStorage: false, memoryMbytes: Math.round(totalmem() / 2 ** 20) });
const urls = readFileSync(seedFile, 'utf8').split('\n');

await new PlaywrightCrawler({ requestHandler, launchContext, ...scaling }, inMemory).run(
  urls.map((url) => ({ url, keepUrlFragment: true })),
);
