// @module-tag slow
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { withSession } from '../../api/session.ts';
import { partitionOf } from '../../backends/partitioner.ts';
import { withBackup, writeBackup } from '../../backup/backup-file.ts';
import { dump } from '../../backup/dump.ts';
import { load } from '../../backup/load.ts';
import { listTables } from '../../backup/tables.ts';
import { ValueModel } from '../../frontier/ranking/model.ts';
import { NOTE_MERGERS, NOTES } from '../../frontier/ranking/notes.ts';
import { backup, restore, run } from '../../index.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { fingerprintsOf } from '../../urls/identity.ts';

const folder = mkdtempSync(join(tmpdir(), 'weir-test-'));
const file = join(folder, 'crawl.backup');
const at = (name) => ({ data: join(folder, name), env: {} });

const HOSTS = Array.from({ length: 24 }, (_, index) => `site${index}.test`);
const STRAY = -5n;
const OWNER = { space: 'job', owner: 'ab'.repeat(16) };
const fingerprintOf = (host) =>
  fingerprintsOf({ job: 'job', round: '', again: '', url: `https://${host}/`, depth: 0 })[0];
const entryOf = (host) => ({
  group: 'ready/job',
  origin: `https://${host}`,
  order: 2 ** 52 + 1,
  payload: Buffer.from(host),
});
const DOCUMENT = {
  id: OWNER.owner,
  text: `Line\n"quoted" \\ \u0000 😀 \u2028 ${'long '.repeat(1_000_000)}`,
  language_score: 0.1,
  published_at: '1931-02-03T04:05:06.007Z',
  metadata: { é: "it's" },
  scores: { quality: 0.123456789012345 },
};

async function contentsOf({ backends: { warehouse, frontier, claims, bus } }) {
  const { own } = await listTables(warehouse);
  const all = async (batches) => {
    const items = [];
    for await (const batch of batches) items.push(batch);
    return items.flat();
  };
  return {
    tables: await Promise.all(own.map(({ name }) => warehouse.select(`SELECT * FROM ${name} FINAL ORDER BY ALL`))),
    frontier: await all(frontier.dump(0)),
    claims: await all(claims.dump()),
    seeds: await all(bus.backlog([{ name: 'seeds', readers: ['ingest'] }])),
    jobs: await bus.readTable('jobs'),
  };
}

let original;
let summary;

beforeAll(() =>
  withSession(at('source'), 'worker', async (session) => {
    const { warehouse, frontier, claims, bus } = session.backends;
    const lease = await frontier.acquire(0, 60_000);
    await frontier.admit(
      lease,
      HOSTS.map((host) => ({ fingerprint: fingerprintOf(host), entry: entryOf(host) })),
    );
    await frontier.apply(lease, {
      seen: [STRAY],
      notes: { ...Object.fromEntries(HOSTS.map((host) => [`host/${host}`, host])), [NOTES.traps]: '[["a",10]]' },
      counts: { 'pages/job/': 7, 'parked/job/1': 3, sequence: 2 ** 20 },
    });
    await claims.claim([{ ...OWNER, fingerprints: [1n], record: { granted: Buffer.of(1), refused: Buffer.of(2) } }]);
    for (const { name } of (await listTables(warehouse)).own) await warehouse.insert(name, [{}]);
    await warehouse.insert('corpus_rows', [DOCUMENT, { ...DOCUMENT, id: 'next' }]);
    const origins = [...HOSTS, 'not-yet-queued.test'].map((host) => ({ job: 'job', url: `https://${host}/` }));
    await warehouse.insert('origins_rows', origins);
    await session.records.publish([
      write(topics.jobs, newJobRecord('job', { maxPages: 10 }, 1)),
      write(topics.watermarks, { reader: 'rate-control/fetches/0', closed_until: 5000 }),
    ]);
    await bus.publish([{ topic: 'seeds', key: null, value: Buffer.from('https://waiting.test/') }]);
    original = await contentsOf(session);
    // This session holds the folder as a crawl does, so the backup goes through its socket.
    summary = await backup(file, at('source'));
  }),
);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

test('a restore gives back the frontier, the claims, the topics and every table, and only into an empty place', async () => {
  expect(summary).toMatchObject({ queued: 24, seen: 25, claims: 2, records: 3, bytes: readFileSync(file).length });
  expect(original.tables.filter((rows) => rows.length === 0)).toEqual([]);
  expect(await restore(file, at('copy'))).toEqual(summary);
  await expect(restore(file, at('copy'))).rejects.toThrow('is not empty: its frontier has URLs');
  expect(await withSession(at('copy'), 'reader', contentsOf)).toEqual(original);
});

test('a file that is cut, damaged or foreign is refused before the target is touched', async () => {
  const whole = readFileSync(file);
  const flipped = (place) => Buffer.from(whole).fill(whole[place] ^ 1, place, place + 1);
  const places = [3, 14, 17, 19, 30, 60, 500, whole.length >> 1, whole.length - 40, whole.length - 1];
  const firstEnd = 52 + whole.readUInt32BE(16);
  const secondEnd = firstEnd + 36 + whole.readUInt32BE(firstEnd);
  const cases = [
    ...[...places, firstEnd].map((length) => [whole.subarray(0, length), 'is cut short']),
    ...places.slice(1).map((place) => [flipped(place), 'damaged']),
    [Buffer.concat([whole.subarray(0, firstEnd), whole.subarray(secondEnd)]), 'fails its checksum'],
    [Buffer.concat([whole, whole]), 'goes on after its last block'],
    [gzipSync(whole), 'is not a backup'],
    ['', 'is empty'],
  ];
  const bad = join(folder, 'bad.backup');
  for (const [bytes, cause] of cases) {
    writeFileSync(bad, bytes);
    await expect(restore(bad, at('untouched'))).rejects.toThrow(cause);
  }
  await withBackup(file, ({ header, end }) => writeBackup(bad, [{ ...header, migration: 9999 }, end]));
  await expect(restore(bad, at('untouched'))).rejects.toThrow('newer Weir');
  await expect(restore(join(folder, 'missing'), at('untouched'))).rejects.toThrow('no such file');
  expect(await restore(file, { ...at('untouched'), dryRun: true })).toEqual(summary);
  expect(existsSync(at('untouched').data)).toBe(false);
});

test('a backup that fails leaves the earlier one, and nothing else', async () => {
  const [before, names] = [readFileSync(file), readdirSync(folder)];
  await expect(backup(file, { ...at('source'), signal: AbortSignal.abort() })).rejects.toThrow('aborted');
  await expect(backup(join(folder, 'no/folder'), at('source'))).rejects.toThrow('Cannot write');
  expect([readFileSync(file).equals(before), readdirSync(folder)]).toEqual([true, names]);
});

/** The embedded frontier takes any partition, so a bus that only claims to have more stands for Kafka. */
const withPartitions = (name, partitions, use) =>
  withSession(at(name), 'worker', async ({ backends, records, log }) => {
    const get = (bus, key) => (key === 'partitions' ? partitions : bus[key].bind(bus));
    const leases = await Promise.all(
      Array.from({ length: partitions }, (_, each) => backends.frontier.acquire(each, 60_000)),
    );
    return use({ ...backends, bus: new Proxy(backends.bus, { get }), records, log }, leases);
  });

test('each URL, note and count finds its partition under any count', async () => {
  let from = file;
  for (const count of [4, 6, 2]) {
    await withPartitions(`in-${count}`, count, async (stores, leases) => {
      await withBackup(from, (saved) => load(saved, stores, leases));
      const { frontier, records } = stores;
      for (const { partition } of leases) {
        const isOwn = HOSTS.map((host) => partitionOf(host, count) === partition);
        const own = HOSTS.filter((_, index) => isOwn[index]);
        expect((await frontier.queues(partition)).map(({ origin }) => origin.slice(8)).sort()).toEqual(own.sort());
        const fingerprints = [...HOSTS, 'not-yet-queued.test'].map(fingerprintOf);
        expect(await frontier.hasSeen(partition, [...fingerprints, STRAY])).toEqual([...isOwn, false, true]);
        expect(
          (
            await frontier.notes(
              partition,
              HOSTS.map((host) => `host/${host}`),
            )
          ).map(Boolean),
        ).toEqual(isOwn);
        expect(await frontier.notes(partition, [NOTES.traps])).toEqual(['[["a",10]]']);
        expect(await frontier.counters(partition)).toMatchObject({ sequence: 2 ** 20 });
      }
      expect((await frontier.totals()).counters).toEqual({ 'pages/job/': 7, sequence: count * 2 ** 20 });
      expect(await frontier.share(leases[1], 'pages/job/', 10, 10)).toBe(3);
      const watermark = { reader: `rate-control/fetches/${count - 1}`, closed_until: 5000 };
      expect(await records.readTable(topics.watermarks)).toContainEqual(watermark);
      from = join(folder, `${count}.backup`);
      await writeBackup(from, dump(stores, []));
    });
  }
});

test('no worker starts on a restore that was cut off', async () => {
  const blocks = () => Promise.reject(new Error('cut off'));
  await withPartitions('half', 1, (stores, leases) =>
    withBackup(file, ({ header }) => {
      const broken = { header, blocks: () => ({ [Symbol.asyncIterator]: () => ({ next: blocks }) }) };
      return expect(load(broken, stores, leases)).rejects.toThrow('cut off');
    }),
  );
  await expect(run({ ...at('half'), timeLimit: '1s' })).rejects.toThrow('weir restore has not finished');
});

test("joined partitions keep what each one's ranker has learnt", () => {
  const taught = (feature, outcome) => {
    const model = new ValueModel();
    for (let page = 0; page < 30; page++) model.learn([feature], 'keep', outcome);
    return model.save();
  };
  const joined = new ValueModel();
  joined.restore(NOTE_MERGERS.get(NOTES.model)(taught(11, 1), taught(22, 0)));
  expect(joined.predict([11]).keep).toBeGreaterThan(0.75);
  expect(joined.predict([22]).keep).toBeLessThan(0.25);
});
