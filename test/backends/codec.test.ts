import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { NewerFormatError, NoRegistryError, openCodec } from '../../backends/codec.ts';
import { array, boolean, bytes, double, long, map, nullable, record, string } from '../../schemas/avro.ts';
import { WeirError } from '../../support/errors.ts';

const shape = record('Page', { url: string, body: bytes, size: long, scores: array(double), tags: map(string) });
const pages = { name: 'pages', shape };
const page = { url: 'http://例え.test/', body: Buffer.from('abc'), size: 2 ** 40, scores: [0.5], tags: { a: 'b' } };
const codec = await openCodec({ namespace: 'weir' });

describe('the codec with no registry', () => {
  it('writes its header and then plain Avro', () => {
    const topic = { name: 'flags', shape: record('Flag', { name: string, isOn: boolean }) };
    expect([...codec.encode(topic, { name: 'a', isOn: true })]).toEqual([0xc7, 1, 2, 97, 1]);
    expect(codec.hasRegistry).toBe(false);
  });

  it.each([0, 3, 256 * 1024 - 45, 256 * 1024, 3_000_000])('reads back a body of %i bytes, with no promise', (size) => {
    const body = Buffer.alloc(size, 'body');
    const encoded = codec.encode(pages, { ...page, body });
    codec.encode(pages, page);
    const decoded = codec.decode(pages, encoded);
    expect({ ...decoded, body: decoded.body.equals(body) }).toEqual({ ...page, body: true });
  });

  it('reads an older version, and refuses a newer one', async () => {
    const first = { name: 'seeds', shape: record('Seed', { url: string, dropped: long }) };
    const second = {
      name: 'seeds',
      shape: record('Seed', { job: nullable(string), url: string }),
      earlier: [first.shape],
    };
    const upgraded = await openCodec({ namespace: 'weir' });
    expect(upgraded.decode(second, codec.encode(first, { url: 'u', dropped: 1 }))).toEqual({ url: 'u', job: null });
    expect(() => codec.decode(first, upgraded.encode(second, { url: 'u', job: 'j' }))).toThrow(NewerFormatError);
  });

  it('names the field that does not fit', () => {
    expect(() => codec.encode(pages, { ...page, size: 1.5 })).toThrow('does not fit pages: the field size is not');
    expect(() => codec.encode(pages, { ...page, url: undefined })).toThrow('the field url is missing');
  });

  it('names what is wrong with bad bytes', () => {
    const good = codec.encode(pages, page);
    expect(() => codec.decode(pages, Buffer.of())).toThrow('pages is malformed: it has no Avro header');
    expect(() => codec.decode(pages, Buffer.from('{"url":1}'))).toThrow('it has no Avro header');
    expect(() => codec.decode(pages, good.subarray(0, -3))).toThrow('it is cut short');
    expect(() => codec.decode(pages, Buffer.concat([good, Buffer.of(0)]))).toThrow('bytes are left over');
    expect(() => codec.decode(pages, Buffer.of(0, 0, 0, 0, 7, 0))).toThrow(NoRegistryError);
  });

  it('gives up at once on a few bytes that announce a billion items', () => {
    const billion = [0x80, 0xa8, 0xd6, 0xb9, 0x07];
    expect(() => codec.decode(pages, Buffer.of(0xc7, 1, 0, 0, 0, ...billion))).toThrow('cut short');
    // A key of length -1 moves the reader back to where it began.
    expect(() => codec.decode(pages, Buffer.of(0xc7, 1, 0, 0, 0, 0, ...billion, 1))).toThrow(WeirError);
  });

  it('meets any damage with a value or a WeirError', () => {
    const good = codec.encode(pages, page);
    const damage = fc.array(fc.tuple(fc.nat(good.length - 1), fc.nat(255)), { minLength: 1, maxLength: 8 });
    const isHandled = (changes) => {
      const damaged = Buffer.from(good);
      for (const [at, byte] of changes) damaged[at] = byte;
      try {
        return 'url' in codec.decode(pages, damaged);
      } catch (error) {
        return error instanceof WeirError;
      }
    };
    fc.assert(fc.property(damage, isHandled), { seed: 1, numRuns: 2000 });
  });
});
