import { describe, expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../backends/level/database.ts';
import { openLevelBus } from '../../backends/level/level-bus.ts';
import { MAX_ENTRIES_AT_ONCE } from '../../backends/redis/dump-lua.ts';
import { scratchFolder } from '../support/scratch.ts';
import { eventually, join, newNamespace, numbered, openKafka, TOPICS } from './bus-kit.ts';
import { candidate, fingerprintOf, range, spillingStore, stores } from './stores.ts';

const HOUR_MS = 3_600_000;
const idOf = (number) => number.toString(16).padStart(32, '0');
const namesOf = (entries) =>
  entries.map(({ group, origin, order, payload }) => `${group} ${origin} ${order} ${payload}`);

/** `between` runs after each batch, as a worker's writes would. */
async function gather(batches, between = async () => {}) {
  const all = [];
  for await (const batch of batches) {
    all.push(batch);
    await between(batch);
  }
  return all;
}

describe.each(Object.entries({ ...stores, 'Redis, spilling to ClickHouse': spillingStore }))(
  'a dump of the frontier on %s',
  (_, create) => {
    test('has the counts, notes, seen set and entries of its own partition', async () => {
      const { frontier } = await create()();
      const [lease, other] = await Promise.all([1, 2].map((partition) => frontier.acquire(partition, HOUR_MS)));
      const candidates = range(60).map((id) => candidate(id, `https://${id % 3}.test`));
      const late = { ...candidate(99, 'https://0.test', 'retry/job').entry, order: 2 ** 53 - 1 };
      const seen = range(9000, 100).map(fingerprintOf);
      await frontier.admit(lease, candidates);
      await frontier.apply(lease, { put: [late], seen, notes: { 'host/é': 'held' }, counts: { pages: 2.5 } });
      await frontier.admit(other, [candidate(77)]);

      const batches = await gather(frontier.dump(1));
      const all = (part) => batches.flatMap((batch) => batch[part] ?? []);
      expect(Object.assign({}, ...all('counts'))).toEqual({ pages: 2.5 });
      expect(Object.assign({}, ...all('notes'))).toEqual({ 'host/é': 'held' });
      expect(all('seen').sort()).toEqual([...candidates.map(({ fingerprint }) => fingerprint), ...seen].sort());
      expect(namesOf(all('put')).sort()).toEqual(namesOf([...candidates.map(({ entry }) => entry), late]).sort());
    });
  },
);

describe.each(Object.entries(stores))('a dump of a frontier in use on %s', (_, create) => {
  test('gives each entry once while entries move and the seen set grows', async () => {
    const { frontier } = await create()();
    const lease = await frontier.acquire(0, HOUR_MS);
    const long = range(MAX_ENTRIES_AT_ONCE + 5000, 1000).map((id) => candidate(id));
    const short = range(6000, 100_000).map((id) => candidate(id, `https://${id % 3}.test`));
    for (const candidates of [long, short]) await frontier.admit(lease, candidates);
    const payloads = [...long, ...short].map(({ entry }) => String(entry.payload)).sort();
    const fingerprints = [...long, ...short].map(({ fingerprint }) => fingerprint);

    let step = 0;
    const batches = await gather(frontier.dump(0), () => {
      const remove = [long.pop().entry, long.pop().entry, short.pop().entry];
      const put = remove.map((entry, index) => ({ ...entry, group: index ? 'poll/job' : entry.group, order: ++step }));
      return frontier.apply(lease, { remove, put, seen: range(500, -500 * step).map(fingerprintOf) });
    });
    expect(batches.flatMap(({ put = [] }) => put.map(({ payload }) => String(payload))).sort()).toEqual(payloads);
    const seen = new Set(batches.flatMap((batch) => batch.seen ?? []));
    expect(fingerprints.filter((fingerprint) => !seen.has(fingerprint))).toEqual([]);
  });
});

test.each([
  ['LevelDB', 'LevelDB'],
  ['LevelDB', 'Redis'],
  ['Redis', 'LevelDB'],
])('claims that are dumped from %s answer alike in %s', async (from, to) => {
  const [{ claims: source }, { claims: target }] = await Promise.all([stores[from]()(), stores[to]()()]);
  const spaces = ['job', 'other/'];
  const owners = spaces.flatMap((space) => range(150).map((id) => ({ space, owner: idOf(id) })));
  const keys = range(100).map(fingerprintOf);
  await source.claim(
    owners.map((owner, index) => ({
      ...owner,
      fingerprints: [keys[index % 100]],
      passages: [{ key: keys[index % 7], note: Buffer.from('note!') }],
      record: { granted: Buffer.of(1, index), refused: Buffer.of(0, index) },
      copy: Buffer.from(`copy ${index}`),
    })),
  );
  for await (const rows of source.dump()) await target.load(rows);

  const answersOf = (claims) =>
    Promise.all([
      claims.records(owners),
      ...owners.map((owner) => claims.copiesOf(owner)),
      ...spaces.flatMap((space) => [claims.ownersOf(space, keys), claims.holders(space, keys)]),
    ]);
  expect(await answersOf(target)).toEqual(await answersOf(source));
  expect(await target.copiesOf(owners[0])).toEqual([{ id: idOf(100), value: Buffer.from('copy 100') }]);
  await target.markPredatesRecords();
  expect([await source.predatesRecords(), await target.predatesRecords()]).toEqual([false, true]);
});

const buses = {
  Kafka: () => openKafka(newNamespace()),
  async LevelDB() {
    const db = await openDatabase(scratchFolder());
    onTestFinished(() => db.close());
    return openLevelBus(db, TOPICS);
  },
};

test.each(Object.keys(buses))('a backlog on %s runs from the slowest commit to a later end', async (name) => {
  const bus = await buses[name]();
  onTestFinished(() => bus.close());
  const readAll = async (group, count) => {
    const { consumer } = await join(bus, { group, topics: ['pages'], commits: true });
    await eventually(async () => (await bus.position(group, 'pages')).committed).toBe(count);
    await consumer.close();
  };
  await bus.publish(numbered('pages', 0, 10));
  await readAll('sink', 10);
  await bus.publish(numbered('pages', 10, 20));
  await readAll('crawl', 20);

  const batches = await gather(bus.backlog(TOPICS.slice(0, 2)), async (batch) => {
    if (batch.length > 0) return;
    await bus.publish(numbered('pages', 20, 30));
    await Promise.all([readAll('sink', 30), readAll('crawl', 30)]);
  });
  expect(batches.flat().sort((a, b) => a.key.localeCompare(b.key))).toEqual(numbered('pages', 10, 30));
  expect((await gather(bus.backlog(TOPICS.slice(0, 2)))).flat()).toEqual([]);
});
