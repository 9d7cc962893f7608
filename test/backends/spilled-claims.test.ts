import { Redis } from 'ioredis';
import { expect, onTestFinished, test } from 'vitest';
import { spillingClaims } from '../../backends/spill/spilling-claims.ts';
import { silentLog } from '../../support/log.ts';
import { seededRandom } from '../../testweb/random.ts';
import { fingerprintOf, newNamespace, openRedis, openServerWarehouse, range, serviceUrl, stores } from './stores.ts';

const idOf = (number) => number.toString(16).padStart(32, '0');
const claimOf = (id, fingerprint = id) => ({
  space: 'job',
  owner: idOf(id),
  fingerprints: [fingerprintOf(fingerprint)],
});

async function fleet() {
  const [url, namespace] = [serviceUrl('WEIR_REDIS'), newNamespace()];
  const admin = new Redis(url);
  const keys = () => admin.keysBuffer(`${namespace}:*`);
  const empty = async () => admin.del(namespace, ...(await keys()));
  onTestFinished(() => empty().then(() => admin.disconnect()));
  const shared = await openServerWarehouse();
  async function worker(hotRows = 1, warehouse = shared) {
    const opened = spillingClaims((await openRedis(url, namespace)).store, warehouse, hotRows, silentLog);
    onTestFinished(opened.stop);
    return opened;
  }
  const claimKeys = async () => (await keys()).map(String).filter((key) => key.includes('{'));
  return { worker, shared, claimKeys, empty };
}

const OWNERS = range(12).map((id) => ({ space: 'job', owner: idOf(id) }));
const KEYS = range(10).map(fingerprintOf);

const answersOf = (claims) =>
  Promise.all([
    claims.records(OWNERS),
    claims.ownersOf('job', KEYS),
    claims.holders('job', KEYS),
    ...OWNERS.map(async (owner) => (await claims.copiesOf(owner)).sort((a, b) => a.id.localeCompare(b.id))),
  ]);

test('two workers answer as the embedded store does, whenever claims spill, and so does a dump', async () => {
  const { worker, claimKeys } = await fleet();
  const workers = [await worker(), await worker()];
  const [{ claims: model }, { claims: restored }] = await Promise.all([stores.LevelDB()(), stores.LevelDB()()]);
  const random = seededRandom(1);
  const some = () => range(random(3)).map(() => KEYS[random(KEYS.length)]);
  async function step(number) {
    const claim = {
      ...OWNERS[random(OWNERS.length)],
      fingerprints: some(),
      earlier: [...some(), ...some()],
      passages: some().map((key) => ({ key, note: Buffer.of(0, 0, 0, 0, number) })),
      earlierPassages: some(),
      record: { granted: Buffer.of(1, number), refused: Buffer.of(0, number) },
      copy: Buffer.of(number),
    };
    const act = [
      (claims) => claims.release([claim]),
      async (claims) => claims.removeCopies(claim, await claims.copiesOf(claim)),
      ...Array(4).fill((claims) => claims.claim([claim])),
    ][random(6)];
    expect(await act(workers[random(2)].claims)).toEqual(await act(model));
  }

  for (let round = 0; round < 8; round++) {
    const spilled = workers[round % 2].spiller.spill();
    for (const number of range(8, round * 8)) await step(number);
    await spilled;
    expect(await answersOf(workers[random(2)].claims)).toEqual(await answersOf(model));
  }
  await workers[0].claims.claim([claimOf(99)]);
  for await (const rows of workers[1].claims.dump()) {
    await restored.load(rows);
    await workers[0].spiller.spill();
  }
  expect(await answersOf(restored)).toEqual(await answersOf(model));
  expect(await restored.ownersOf('job', [fingerprintOf(99)])).toEqual([idOf(99)]);
  await expect.poll(() => workers[0].spiller.spill().then(claimKeys), { timeout: 30_000 }).toEqual([]);
});

test('claims spill by themselves, and a spill that failed is finished by another worker', async () => {
  const { worker, shared, claimKeys } = await fleet();
  const refusing = {
    select: (...query) => shared.select(...query),
    insert: () => Promise.reject(new Error('refused')),
  };
  const first = await worker(100, refusing);
  await first.claims.claim(range(100).map((id) => claimOf(id)));
  await expect(first.spiller.spill()).rejects.toThrow('refused');
  await first.stop();

  const { claims } = await worker(100);
  const refused = [{ owner: idOf(7), index: 0 }];
  expect(await claims.claim([claimOf(500, 7)])).toEqual(refused);
  await expect.poll(claimKeys, { timeout: 30_000 }).toEqual([]);
  expect(await claims.claim([claimOf(501, 7)])).toEqual(refused);
});

test("another warehouse is refused, and an emptied Redis takes no notice of the old one's rows", async () => {
  const { worker, shared, empty } = await fleet();
  const before = await worker();
  await before.claims.claim([claimOf(1)]);
  await before.spiller.spill();
  const stray = await worker(1, await openServerWarehouse());
  await expect(stray.claims.claim([claimOf(2, 1)])).rejects.toThrow("WEIR_CLICKHOUSE must name the crawl's own");

  await before.stop();
  await empty();
  const after = await worker();
  await after.claims.claim([claimOf(3)]);
  await after.spiller.spill();
  expect(await shared.select('SELECT count() AS rows FROM spilled_claims')).toEqual([{ rows: 1 }]);
  expect(await after.claims.claim([claimOf(2, 1), claimOf(4, 3)])).toEqual([null, { owner: idOf(3), index: 0 }]);
});
