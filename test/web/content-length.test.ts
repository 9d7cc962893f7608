import { brotliCompressSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { client, serveSockets } from './servers.ts';

const PAGE = Array.from({ length: 300 }, (_, line) => `<p>Line ${line}</p>`).join('');

async function answerTo(coding, body) {
  const head = `HTTP/1.1 200 OK\r\nContent-Encoding: ${coding}\r\nContent-Length: ${PAGE.length}\r\n\r\n`;
  const site = await serveSockets((socket) => socket.end(Buffer.concat([Buffer.from(head), body])));
  return client().get(site.origin);
}

test.each([
  ['gzip', gzipSync(PAGE)],
  ['br', brotliCompressSync(PAGE)],
])('%s with the length of the unpacked page is read only if its stream is whole', async (coding, body) => {
  expect((await answerTo(coding, body)).text).toBe(PAGE);
  expect((await answerTo(coding, body.subarray(0, -40))).reason).toBe('body-cut-short');
});

test('plain text that is labelled as compressed and falls short is cut short', async () => {
  expect((await answerTo('gzip', Buffer.from(PAGE.slice(0, 900)))).reason).toBe('body-cut-short');
});

const ACCENTED = `${'<p>Déjà vu à Besançon</p>'.repeat(8000)}<p>The end</p>`;
const withLength = (length, body, more = '') =>
  Buffer.concat([Buffer.from(`HTTP/1.1 200 OK\r\nContent-Length: ${length}\r\n${more}\r\n`), Buffer.from(body)]);

test.each([
  ['counts characters', withLength(ACCENTED.length, ACCENTED)],
  ['counts characters, and closes', withLength(ACCENTED.length, ACCENTED, 'Connection: close\r\n')],
  ['is of the first part alone', withLength(100, ACCENTED)],
  ['cuts a gzip stream', withLength(100, gzipSync(ACCENTED), 'Content-Encoding: gzip\r\n')],
])('a body is read to its end though its length %s', async (_, response) => {
  const site = await serveSockets((socket) => socket.end(response));
  expect((await client().get(site.origin)).text).toBe(ACCENTED);
});

test('so it is from a server that never hangs up', async () => {
  const site = await serveSockets((socket) => socket.write(withLength(100, PAGE)));
  expect((await client().get(site.origin, { timeoutMs: 10_000 })).text).toBe(PAGE);
}, 15_000);

test('a line break after the body costs no second request', async () => {
  let requests = 0;
  const site = await serveSockets((socket) => ++requests && socket.write(withLength(PAGE.length, `${PAGE}\r\n`)));
  expect([(await client().get(site.origin)).text, requests]).toEqual([PAGE, 1]);
});
