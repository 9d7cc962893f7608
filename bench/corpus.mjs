// What the filters and MinHash cost beside reading a page, how many near duplicates are caught, and the index's size.
// With WEIR_REDIS set, the index is measured in Redis too.
import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { openDatabase } from '../dist/backends/level/database.js';
import { LevelClaims } from '../dist/backends/level/level-claims.js';
import { LevelStore } from '../dist/backends/level/level-store.js';
import { RedisClaims } from '../dist/backends/redis/redis-claims.js';
import { RedisStore } from '../dist/backends/redis/redis-store.js';
import { Curator } from '../dist/corpus/curation/curator.js';
import { contentHashOf } from '../dist/corpus/draft.js';
import { splitFingerprints, textFingerprints } from '../dist/corpus/duplicates/fingerprints.js';
import { Judge } from '../dist/corpus/filters/judge.js';
import { readPage } from '../dist/corpus/formats/read-page.js';
import { tokenize } from '../dist/corpus/tokens.js';
import { jobSettings } from '../dist/schemas/settings/job.js';
import { silentLog } from '../dist/support/log.js';
import { nearPair } from '../dist/testweb/near-pairs.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { draftOf } from './drafts.mjs';

const SEED = Number(process.argv[2] ?? 1);
const PAGES = 3000;
const PAIRS = 10_000;
const INDEXED = 10_000;
const claimed = (text) => splitFingerprints(textFingerprints(contentHashOf(text), tokenize(text)));

async function cpuMsEach(inputs, work) {
  for (const input of inputs.slice(0, 500)) await work(input);
  const before = process.cpuUsage();
  for (const input of inputs) await work(input);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 / inputs.length;
}

async function measureCost(language) {
  const url = 'https://example.org/';
  const sources = Array.from({ length: PAGES }, (_, page) => {
    const paragraphs = [0, 1].flatMap((half) => writeProse(language, seededRandom(SEED, page, half), 'x').paragraphs);
    return { url, contentType: 'text/html', body: Buffer.from(`<article><p>${paragraphs.join('<p>')}</article>`) };
  });
  const contents = await Promise.all(sources.map((source) => readPage(source)));
  const judge = new Judge(jobSettings.parse({}));
  const hash = contentHashOf('');
  const reading = await cpuMsEach(sources, readPage);
  const judging = await cpuMsEach(contents, (content) => {
    const { tokens, objection } = judge.judge(url, content, { headers: {}, siteOptOut: null, siteReserved: false });
    if (objection) throw new Error(`an article was dropped as ${objection.rule}`);
    textFingerprints(hash, tokens);
  });
  const words = Math.round(contents.reduce((sum, { wordCount }) => sum + wordCount, 0) / PAGES);
  console.log(
    `${language}, ${words} words: filters and MinHash ${judging.toFixed(2)} ms, reading ${reading.toFixed(2)} ms`,
  );
}

function measureCatch(language, least, most) {
  let caught = 0;
  for (let pair = 0; pair < PAIRS; pair++) {
    const [first, second] = nearPair(language, seededRandom(SEED, pair), least, most).map(claimed);
    if (first.some((fingerprint) => second.includes(fingerprint))) caught++;
  }
  console.log(`${language}, Jaccard ${least} to ${most}: ${((100 * caught) / PAIRS).toFixed(2)}% caught`);
}

async function fill(claims) {
  const curator = await Curator.open(claims);
  for (let start = 0; start < INDEXED; start += 200)
    await curator.decide(Array.from({ length: 200 }, (_, index) => draftOf(start + index)));
}

async function measureLevelIndex() {
  const folder = mkdtempSync(join(tmpdir(), 'weir-bench-'));
  const db = await openDatabase(folder);
  await fill(new LevelClaims(new LevelStore(db)));
  await db.compactRange(Buffer.of(0), Buffer.of(255));
  await db.close();
  const bytes = readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
  rmSync(folder, { recursive: true });
  console.log(`LevelDB: ${Math.round(bytes / INDEXED)} bytes a document`);
}

async function measureRedisIndex(url) {
  const namespace = `bench_${process.pid}`;
  const store = await RedisStore.open({ url, namespace, log: silentLog });
  await fill(new RedisClaims(store));
  await store.close();
  const client = new Redis(url);
  const keys = await client.keys(`${namespace}*`);
  const sizes = await Promise.all(keys.map((key) => client.memory('USAGE', key, 'SAMPLES', 0)));
  await client.del(keys);
  client.disconnect();
  console.log(`Redis: ${Math.round(sizes.reduce((sum, size) => sum + size, 0) / INDEXED)} bytes a document`);
}

for (const language of ['en', 'zh']) await measureCost(language);
for (const language of ['en', 'zh']) {
  measureCatch(language, 0.9, 0.92);
  measureCatch(language, 0.35, 0.4);
}
await measureLevelIndex();
if (process.env.WEIR_REDIS) await measureRedisIndex(process.env.WEIR_REDIS);
