import { describe, expect, test } from 'vitest';
import { MAX_HOLDERS } from '../../backends/claims.ts';
import { MemoryClaims } from '../support/memory-claims.ts';
import { fingerprintOf, range, spillingClaimsStore, stores } from './stores.ts';

const owner = (id: number) => id.toString(16).padStart(32, '0');
const claim = (id: number, fingerprints: bigint[], space = 'job') => ({ space, owner: owner(id), fingerprints });

function inMemory() {
  const opened = { claims: new MemoryClaims(), close() {} };
  return async () => opened;
}

describe.each(
  Object.entries({ ...stores, 'Redis, spilling to ClickHouse': spillingClaimsStore, 'the stand-in': inMemory }),
)('Claims on %s', (_, create) => {
  test('gives each fingerprint to its first owner, and a loser takes nothing', async () => {
    const { claims } = await create()();
    const answers = await claims.claim([claim(1, [1n, -2n]), claim(2, [3n, -2n, 1n]), claim(3, [3n]), claim(4, [])]);
    expect(answers).toEqual([null, { owner: owner(1), index: 1 }, null, null]);
    expect(await claims.ownersOf('job', [-2n, 9n, 3n])).toEqual([owner(1), null, owner(3)]);
  });

  test('lets an owner claim again, and keeps spaces apart', async () => {
    const { claims } = await create()();
    await claims.claim([claim(1, [1n])]);
    const answers = await claims.claim([claim(1, [1n, 2n, 2n]), claim(2, [1n], 'job:0'), claim(3, [2n])]);
    expect(answers).toEqual([null, null, { owner: owner(1), index: 0 }]);
  });

  test("keeps a passage's first holders in each role, and none whose claim was refused", async () => {
    const { claims } = await create()();
    const holding = (id, role, fingerprints = []) => ({
      ...claim(id, fingerprints),
      passages: [7n, 7n, -8n].map((key) => ({ key, note: Buffer.of(role, 0, 0, 0, id) })),
    });
    const holdersOf = async (key) => (await claims.holders('job', [key]))[0].map(({ id, note }) => [id, note[4]]);
    await claims.claim([
      holding(0, 0, [1n]),
      holding(50, 0, [1n]),
      ...range(20).map((id) => holding(id, 0)),
      holding(60, 1),
    ]);
    const first = [...range(MAX_HOLDERS), 60].map((id) => [owner(id), id]);
    expect(await holdersOf(7n)).toEqual(first);
    await claims.claim([{ ...claim(0, []), earlierPassages: [7n, 9n] }]);
    expect([await holdersOf(7n), await holdersOf(-8n), await holdersOf(9n)]).toEqual([first.slice(1), first, []]);
  });

  test('releases only what the owner holds', async () => {
    const { claims } = await create()();
    await claims.claim([claim(1, [1n]), claim(2, [2n])]);
    await claims.release([claim(1, [1n, 2n, 3n])]);
    expect(await claims.claim([claim(3, [1n]), claim(4, [2n])])).toEqual([null, { owner: owner(2), index: 0 }]);
  });

  test("frees an owner's earlier fingerprints and stores its record, whether or not its claim is granted", async () => {
    const { claims } = await create()();
    const record = { granted: Buffer.of(0, 255), refused: Buffer.from('refused') };
    await claims.claim([{ ...claim(1, [1n]), record }, claim(2, [2n])]);
    expect(await claims.records([claim(1, []), claim(2, []), claim(1, [], 'other')])).toEqual([
      record.granted,
      null,
      null,
    ]);
    await claims.claim([{ ...claim(1, [2n]), earlier: [1n, 2n], record }]);
    expect(await claims.records([claim(1, [])])).toEqual([record.refused]);
    expect(await claims.claim([claim(3, [1n]), claim(4, [2n])])).toEqual([null, { owner: owner(2), index: 0 }]);
    expect(await claims.predatesRecords()).toBe(false);
  });

  test('files a refused claim among the copies of the owner, and removes only what was read', async () => {
    const { claims } = await create()();
    const copy = (id, text) => ({ ...claim(id, [1n]), copy: Buffer.from(text) });
    await claims.claim([copy(1, 'original'), copy(2, 'a'), copy(3, 'b')]);
    const read = await claims.copiesOf(claim(1, []));
    expect(read.map(({ id, value }) => [id, String(value)]).sort()).toEqual([
      [owner(2), 'a'],
      [owner(3), 'b'],
    ]);
    await claims.claim([copy(3, 'newer')]);
    await claims.removeCopies(claim(1, []), read);
    expect(await claims.copiesOf(claim(1, []))).toEqual([{ id: owner(3), value: Buffer.from('newer') }]);
  });

  test('has one winner among overlapping calls', async () => {
    const { claims } = await create()();
    const answers = await Promise.all(range(20).map((id) => claims.claim([claim(id, [2n ** 63n - 1n])])));
    expect(answers.flat()).toEqual([null, ...Array(19).fill({ owner: owner(0), index: 0 })]);
  });

  test('keeps every claim as it grows, and for the next process', async () => {
    const open = create();
    const first = await open();
    const all = range(13_000).map(fingerprintOf);
    await first.claims.claim(range(1000).map((id) => claim(id, all.slice(13 * id, 13 * id + 13))));
    await first.close();
    const answers = await (await open()).claims.claim(all.map((fingerprint) => claim(5000, [fingerprint])));
    expect(answers.map((met) => met?.owner)).toEqual(all.map((_, index) => owner(Math.floor(index / 13))));
  });
});
