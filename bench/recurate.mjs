// The speed and memory of `weir recurate` on a stored corpus of articles, start-up included. It needs Linux.
// Usage: node bench/recurate.mjs [DOCUMENTS]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withSession } from '../dist/api/session.js';
import { contentHashOf } from '../dist/corpus/draft.js';
import { countWords } from '../dist/corpus/word-count.js';
import { seed } from '../dist/index.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { documentId } from '../dist/urls/identity.js';
import { meter } from './side-by-side/meter.mjs';

const DOCUMENTS = Number(process.argv[2] ?? 20_000);
const [HOSTS, ROWS_AN_INSERT] = [100, 2000];
const PROGRAM = fileURLToPath(new URL('../dist/cli/weir.js', import.meta.url));

function documentOf(number) {
  const { title, paragraphs } = writeProse('en', seededRandom(number), `story${number}`);
  const [host, text] = [`site${number % HOSTS}.test`, paragraphs.join('\n\n')];
  const url = `http://${host}/story/${number}`;
  return {
    ...{ id: documentId('default', url), job: 'default', url, host, seed: url, fetched_at: new Date().toISOString() },
    ...{ title, text, format: 'html', content_hash: contentHashOf(text), word_count: countWords(text) },
    ...{ language: 'en', language_score: 1 },
  };
}

async function fill(place) {
  // It makes the data folder and the job. No worker runs, so nothing is fetched.
  await seed({ ...place, seeds: ['http://site0.test/'] });
  await withSession(place, 'reader', async ({ backends: { warehouse } }) => {
    for (let from = 0; from < DOCUMENTS; from += ROWS_AN_INSERT) {
      const length = Math.min(ROWS_AN_INSERT, DOCUMENTS - from);
      await warehouse.insert(
        'corpus_rows',
        Array.from({ length }, (_, index) => documentOf(from + index)),
      );
    }
  });
}

async function measure(label, data) {
  const command = [process.execPath, PROGRAM, 'recurate', '--data', data];
  const { seconds, cpuSeconds, peakMb } = await meter(command, { servers: [], env: {} });
  const cost = `${((1000 * cpuSeconds) / DOCUMENTS).toFixed(2)} ms of CPU each, ${Math.round(peakMb)} MB`;
  console.log(`${label}: ${Math.round(DOCUMENTS / seconds)} documents a second, ${cost}`);
}

const data = await mkdtemp(join(tmpdir(), 'weir-bench-'));
try {
  await fill({ data, env: {} });
  // The stored documents have no scores and no claims yet, so the first run rewrites them all.
  await measure('every document changes', data);
  await measure('none changes', data);
} finally {
  await rm(data, { recursive: true });
}
