import fc from 'fast-check';
import { Partitioners } from 'kafkajs';
import { describe, expect, it } from 'vitest';
import { assignPartitions } from '../../backends/kafka/assigner.ts';
import { partitionOf } from '../../backends/partitioner.ts';

const run = { seed: 1, numRuns: 300 };
const range = (length: number) => [...Array(length).keys()];
const equals = (ids: string[], before = new Map()) => ids.map((id) => ({ id, weight: 1, held: before.get(id) ?? [] }));

describe('the assigner', () => {
  it('gives each partition to one member, whatever the members claim', () => {
    const members = fc.array(fc.record({ weight: fc.integer({ min: 1, max: 8 }), held: fc.array(fc.nat(40)) }), {
      minLength: 1,
    });
    fc.assert(
      fc.property(members, fc.integer({ min: 1, max: 32 }), (claims, partitions) => {
        const shares = assignPartitions(
          claims.map((claim, id) => ({ ...claim, id: `${id}` })),
          partitions,
        );
        expect([...shares.values()].flat().sort((a, b) => a - b)).toEqual(range(partitions));
      }),
      run,
    );
  });

  it('stays even as members come and go, and moves partitions only to a newcomer or from a leaver', () => {
    const toggles = fc.array(fc.constantFrom('b', 'c', 'd', 'e', 'f', 'g'), { maxLength: 20 });
    fc.assert(
      fc.property(toggles, fc.integer({ min: 1, max: 24 }), (ids, partitions) => {
        let shares = assignPartitions(equals(['m']), partitions);
        for (const id of ids) {
          const before = shares;
          const stayers = [...before.keys()].filter((other) => other !== id);
          shares = assignPartitions(equals(before.has(id) ? stayers : [...stayers, id], before), partitions);
          const sizes = [...shares.values()].map(({ length }) => length);
          expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
          const [larger, smaller] = before.has(id) ? [shares, before] : [before, shares];
          for (const stayer of stayers) expect(larger.get(stayer)).toEqual(expect.arrayContaining(smaller.get(stayer)));
        }
      }),
      run,
    );
  });

  it('shares in proportion to weight', () => {
    const shares = assignPartitions(
      [0.5, 1, 1.5].map((weight) => ({ id: `${weight}`, weight, held: [] })),
      12,
    );
    expect(['0.5', '1', '1.5'].map((id) => shares.get(id).length)).toEqual([2, 4, 6]);
  });
});

describe('partitionOf', () => {
  it("agrees with kafkajs's Java-compatible partitioner", () => {
    const theirs = Partitioners.DefaultPartitioner();
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), fc.integer({ min: 1, max: 100 }), (key, count) => {
        const partitionMetadata = range(count).map((partitionId) => ({ partitionId, leader: 1 }));
        expect(partitionOf(key, count)).toBe(theirs({ topic: 'links', partitionMetadata, message: { key } }));
      }),
      run,
    );
  });
});
