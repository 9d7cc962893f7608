import { describe, expect, test } from 'vitest';
import { fingerprintOf, range, stores } from './stores.ts';

const owner = (id: number) => id.toString(16).padStart(32, '0');
const claim = (id: number, fingerprints: bigint[], space = 'job') => ({ space, owner: owner(id), fingerprints });

describe.each(Object.entries(stores))('Claims on %s', (_, create) => {
  test('gives each fingerprint to its first owner, and a loser takes nothing', async () => {
    const { claims } = await create()();
    const answers = await claims.claim([claim(1, [1n, -2n]), claim(2, [3n, -2n, 1n]), claim(3, [3n]), claim(4, [])]);
    expect(answers).toEqual([null, { owner: owner(1), index: 1 }, null, null]);
  });

  test('lets an owner claim again, and keeps spaces apart', async () => {
    const { claims } = await create()();
    await claims.claim([claim(1, [1n])]);
    const answers = await claims.claim([claim(1, [1n, 2n, 2n]), claim(2, [1n], 'job:0'), claim(3, [2n])]);
    expect(answers).toEqual([null, null, { owner: owner(1), index: 0 }]);
  });

  test('releases only what the owner holds', async () => {
    const { claims } = await create()();
    await claims.claim([claim(1, [1n]), claim(2, [2n])]);
    await claims.release([claim(1, [1n, 2n, 3n])]);
    expect(await claims.claim([claim(3, [1n]), claim(4, [2n])])).toEqual([null, { owner: owner(2), index: 0 }]);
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
