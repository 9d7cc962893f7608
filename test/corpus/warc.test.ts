import { randomBytes } from 'node:crypto';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packBody } from '../../corpus/page-body.ts';
import { Archive } from '../../corpus/warc/archive.ts';
import { digestOf } from '../../corpus/warc/digest.ts';
import { readWarc } from '../../corpus/warc/read-warc.ts';
import { scratchFolder } from '../support/scratch.ts';

const HTML = 'HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n';
const joined = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

function record(name, block = `${HTML}\r\n<p>${name}`, { type = 'response', length = Buffer.from(block).length } = {}) {
  const head = `WARC/1.0\r\nWARC-Type: ${type}\r\nWARC-Date: 2026-01-02T03:04:05Z\r\nWARC-Target-URI: <http://a.test/${name}>\r\n`;
  return joined(
    head,
    `WARC-Block-Digest: ${digestOf(Buffer.from(block))}\r\nContent-Length: ${length}\r\n\r\n`,
    block,
    '\r\n\r\n',
  );
}

async function readingsOf(path) {
  const readings = [];
  for await (const reading of readWarc(path, 1_000_000)) readings.push(reading);
  return readings;
}

async function read(bytes, name = 'in.warc', folder = scratchFolder()) {
  writeFileSync(join(folder, name), bytes);
  return (await readingsOf(join(folder, name))).map(({ page, skipped, fault }) =>
    page ? String(page.body) : (skipped ?? fault.reason),
  );
}

const PACKINGS = {
  plain: (records) => joined(...records),
  'gzipped by record': (records) => joined(...records.map((each) => gzipSync(each))),
  'gzipped whole': (records) => gzipSync(joined(...records)),
};

test('a digest is SHA-1 in base 32', () => {
  expect(digestOf(Buffer.alloc(0))).toBe('sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ');
});

test.each(Object.entries(PACKINGS))("another tool's archive is read, %s", async (_, pack) => {
  const zipped = gzipSync('<p>coded');
  const large = randomBytes(300_000).toString('base64');
  const records = [
    record('a', 'GET /a HTTP/1.1\r\n\r\n', { type: 'request' }),
    record(
      'b',
      joined(
        HTML,
        'Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n',
        `${zipped.length.toString(16)}\r\n`,
        zipped,
        '\r\n0\r\n\r\n',
      ),
    ),
    record('c', `${HTML}Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n<p>decoded already`),
    record('d', 'HTTP/1.1 301 Moved\r\n\r\n'),
    record('e', `${HTML}\r\n${large}`),
    record('f', 'HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n'),
    record('g', 'text alone', { type: 'conversion' }),
  ];
  expect(await read(pack(records))).toEqual([
    '<p>coded',
    '<p>decoded already',
    'status 301',
    large,
    'not text',
    'text alone',
  ]);
});

test.each([
  ['a length that is too short', record('x', undefined, { length: 9 }), 'damaged-warc'],
  ['a length that is too long', record('x', undefined, { length: 90_000 }), 'damaged-warc'],
  ['no length', record('x', undefined, { length: 'many' }), 'damaged-warc'],
  ['a changed byte', String(record('x')).replace('<p>x', '<p>y'), 'damaged-warc'],
  ['no HTTP', record('x', 'nonsense'), 'damaged-warc'],
  ['stray bytes', 'stray bytes', 'damaged-warc'],
  ['too much', record('x', HTML + 'x'.repeat(2_000_000)), 'body-too-large'],
])('a record with %s costs only itself', async (_, bad, reason) => {
  for (const pack of Object.values(PACKINGS))
    expect(await read(pack([record('a'), Buffer.from(bad), record('b')]))).toEqual(['<p>a', reason, '<p>b']);
});

test('a gzip member that is garbled or cut anywhere costs only itself', async () => {
  const [first, middle, last] = ['a', 'x', 'b'].map((name) => gzipSync(record(name)));
  const folder = scratchFolder();
  // The header's time and the trailer's length are not checked, so damage there does no harm.
  const places = fc.integer({ min: 10, max: middle.length - 6 });
  await fc.assert(
    fc.asyncProperty(places, fc.boolean(), async (at, isCut) => {
      const bad = isCut ? middle.subarray(0, at) : middle.map((byte, index) => (index === at ? ~byte : byte));
      expect(await read(joined(first, bad, last), 'in.warc.gz', folder)).toEqual(['<p>a', 'damaged-warc', '<p>b']);
      expect(await read(joined(first, bad), 'in.warc.gz', folder)).toEqual(['<p>a', 'damaged-warc']);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('a file of another kind is refused', async () => {
  await expect(read('<html>', 'page.html')).rejects.toThrow('is not a WARC file');
});

test('what is archived is read back, without cookies, and a full file is followed by a new one', async () => {
  const folder = scratchFolder();
  const link = { kind: 'page', seed: 'http://a.test/', depth: 2, metadata: { topic: '新闻\r\nX: y' } };
  const facts = {
    fetch_id: 'f',
    url: 'http://a.test/x',
    status: 200,
    site_opt_out: null,
    site_reserved: true,
    fetched_at: 1_700_000_000_123,
  };
  const headers = { 'content-encoding': 'br', 'set-cookie': 'id=1', 'x-robots-tag': 'a\nb' };
  const archive = new Archive(folder, 1);
  await Promise.all([1, 2].map(() => archive.add([{ ...facts, link, headers, body: packBody(Buffer.from('<p>é')) }])));
  await archive.close();

  expect(readdirSync(folder)).toHaveLength(2);
  const stored = { 'x-crawler-content-encoding': 'br', 'x-robots-tag': 'a\nb', 'content-length': '5' };
  for (const name of readdirSync(folder))
    expect(await readingsOf(join(folder, name))).toEqual([
      { page: { ...facts, ...link, headers: stored, body: Buffer.from('<p>é') } },
    ]);
});
