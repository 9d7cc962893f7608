// npm run build && WEIR_HOT_CLAIMS=300000 npm run -s services -- node bench/claims.mjs [DOCUMENTS]
// Curates documents on the servers, and gives Redis's memory and the rate as the corpus grows. Default: 100,000.
import { Redis } from 'ioredis';
import { openBackends } from '../dist/backends/open.js';
import { Curator } from '../dist/corpus/curation/curator.js';
import { silentLog } from '../dist/support/log.js';
import { draftOf } from './drafts.mjs';

const documents = Number(process.argv[2] ?? 100_000);
const BATCH = 200;
const PARTS = 5;

const env = { ...process.env, WEIR_NAMESPACE: `bench_${process.pid}` };
const redis = new Redis(env.WEIR_REDIS);
const usedBytes = async () => Number(/^used_memory:(\d+)/m.exec(await redis.info('memory'))[1]);
const { claims, warehouse, close } = await openBackends({ data: 'weir-data', env, log: silentLog, role: 'reader' });
const curator = await Curator.open(claims);

const before = await usedBytes();
for (let [part, done] = [1, 0]; part <= PARTS; part++) {
  const [from, startedAt] = [done, performance.now()];
  let peak = 0;
  for (; done < (documents * part) / PARTS; done += BATCH) {
    await curator.decide(Array.from({ length: BATCH }, (_, index) => draftOf(done + index)));
    peak = Math.max(peak, (await usedBytes()) - before);
  }
  const rate = Math.round((1000 * (done - from)) / (performance.now() - startedAt));
  console.log(`${done} documents: Redis peaked at ${(peak / 1e6).toFixed(1)} MB, ${rate} documents a second`);
}

const copies = Array.from({ length: BATCH }, (_, index) => {
  const draft = draftOf(index);
  return { ...draft, document: { ...draft.document, id: index.toString(16).padStart(32, '0') } };
});
const caught = (await curator.decide(copies)).filter(({ conflict }) => conflict).length;
const [{ bytes }] = await warehouse.select(
  "SELECT sum(bytes_on_disk) AS bytes FROM system.parts WHERE active AND database = currentDatabase() AND table = 'spilled_claims'",
);
console.log(
  `ClickHouse: ${Math.round(bytes / documents)} bytes a document. ${caught} of ${BATCH} copies of the oldest were caught.`,
);
if (caught < BATCH) process.exitCode = 1;
await close();
redis.disconnect();
