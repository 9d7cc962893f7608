import { crc32c } from '@node-rs/crc32';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decodeBatches, encodeBatch } from '../../backends/kafka/record-batch.ts';

const texts = (...values: string[]) => values.map((value) => ({ key: null, value: Buffer.from(value) }));

function batchAt(offset: number, messages) {
  const batch = encodeBatch(messages, 0);
  batch.writeBigInt64BE(BigInt(offset));
  return batch;
}

describe("Kafka's record batch", () => {
  it('reads back what it wrote', async () => {
    const value = fc.oneof(
      fc.uint8Array(),
      fc.nat(20_000).map((length) => new Uint8Array(length)),
    );
    const message = fc.record({
      key: fc.option(fc.string({ unit: 'grapheme' })),
      value: fc.option(value.map(Buffer.from)),
    });
    const hex = (messages) => messages.map(({ key, value }) => [key, value?.toString('hex')]);
    await fc.assert(
      fc.asyncProperty(fc.array(message, { minLength: 1, maxLength: 80, size: 'max' }), async (messages) => {
        const decoded = await decodeBatches(batchAt(2 ** 40, messages), 2 ** 40);
        expect([hex(decoded.messages), decoded.next]).toEqual([hex(messages), 2 ** 40 + messages.length]);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  it('starts in the middle of a batch, and leaves a last one that is cut short', async () => {
    const bytes = Buffer.concat([batchAt(10, texts('a', 'b', 'c')), batchAt(13, texts('d'))]);
    for (const cut of [1, 30, 60]) {
      expect(await decodeBatches(bytes.subarray(0, -cut), 11)).toEqual({
        messages: texts('b', 'c'),
        offsets: [11, 12],
        next: 13,
      });
    }
  });

  it('steps over a batch that compaction has emptied', async () => {
    const emptied = batchAt(5, []);
    emptied.writeInt32BE(2, 23);
    emptied.writeUInt32BE(crc32c(emptied.subarray(21)), 17);
    expect(await decodeBatches(emptied, 3)).toEqual({ messages: [], offsets: [], next: 8 });
  });

  it('refuses a damaged batch', async () => {
    const batch = batchAt(0, texts('abc'));
    batch[batch.length - 2] ^= 1;
    await expect(decodeBatches(batch, 0)).rejects.toThrow('a checksum is wrong');
  });
});
