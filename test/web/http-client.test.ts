import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { SEEDED, soup } from './arbitraries.ts';
import { client, listen, serve, serveBytes, serveSockets, unusedPort } from './servers.ts';

const OK = 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok';
const never = () => new Promise(() => {});
const closed = (site) => vi.waitFor(() => expect(site.open.size).toBe(0), 10_000);

describe('a request', () => {
  test('gives the status, joined headers, the decoded body and the bytes sent', async () => {
    const sent = gzipSync('hello');
    const site = await serve((_, response) =>
      response.writeHead(200, { 'Content-Encoding': 'gzip', 'Set-Cookie': ['a=1', 'b=2'], Constructor: 'x' }).end(sent),
    );
    expect(await client().get(site.origin)).toMatchObject({
      status: 200,
      headers: { 'set-cookie': 'a=1\nb=2', constructor: 'x' },
      text: 'hello',
      wireBytes: sent.length,
    });
  });

  test.each([
    ["/i?/t/5/&z&a='1'", "/i?/t/5/&z&a='1'"],
    ['//a/%f8%?q=%D6%D0#part', '//a/%f8%?q=%D6%D0'],
    ['/a?', '/a?'],
    ['?a', '/?a'],
    ['/é x\r\ny', '/%C3%A9%20x%0D%0Ay'],
  ])('for %j is sent as %s', async (written, sent) => {
    const site = await serve((request, response) => response.end(request.url));
    expect((await client().get(site.origin + written)).text).toBe(sent);
  });

  test('neither sends nor reports the credentials in its URL', async () => {
    const requests = [];
    const site = await serveSockets((socket, request) => requests.push(request) && socket.destroy());
    const result = await client().get(`http://user:hunter2@site.test:${site.port}/`, { headers: { from: 'me' } });
    expect(requests[0]).toContain('from: me');
    expect(requests[0] + result.detail).not.toMatch(/hunter2|authorization/i);
    expect((await client().get('http://user:hunter2@[/')).detail).not.toContain('hunter2');
  });

  test('reaches IPv6, and the next address when the first refuses', async () => {
    const site = await serve((_, response) => response.end('six'), { host: '::1' });
    const resolve = async () => [{ address: '127.0.0.9' }, { address: '::1' }];
    expect((await client().get(site.origin)).text).toBe('six');
    expect((await client({ resolve }).get(`http://site.test:${site.port}/`)).text).toBe('six');
  });

  test('escapes raw bytes in Location, and keeps the first of two', async () => {
    const site = await serveBytes('HTTP/1.1 302 Found\r\nLocation: /caf\xc3\xa9\xa0 \r\nLocation: /b\r\n\r\n');
    expect((await client().get(site.origin)).headers.location).toBe('/caf%C3%A9%A0');
  });
});

describe('connections', () => {
  test('are kept alive, and closed with the client', async () => {
    const site = await serve((_, response) => response.end('ok'));
    const http = client();
    for (let count = 0; count < 5; count++) await http.get(site.origin);
    expect(site.connections).toBe(1);
    await http.close();
    await closed(site);
  });

  test.each(['end', 'resetAndDestroy'])('that went stale by %s are replaced unnoticed', async (hangUp) => {
    const used = new Set();
    const site = await serveSockets((socket) =>
      used.has(socket) ? socket[hangUp]() : used.add(socket.write(OK) && socket),
    );
    const http = client();
    for (let count = 0; count < 3; count++) expect((await http.get(site.origin)).text).toBe('ok');
    expect(site.connections).toBe(3);
  });

  test('that are fresh get no second try', async () => {
    const site = await serveSockets((socket) => socket.destroy());
    expect((await client().get(site.origin)).reason).toBe('connection-reset');
    expect(site.connections).toBe(1);
  });

  test('do not grow with the origins seen', async () => {
    const site = await listen(createServer({ keepAliveTimeout: 60_000 }, (_, response) => response.end()));
    const http = client();
    for (let count = 0; count < 1100; count++) await http.get(`http://host${count}.test:${site.port}/`);
    await vi.waitFor(() => expect(site.open.size).toBeLessThanOrEqual(1024));
  });

  test('never pass bytes after one response to the next', async () => {
    const site = await serveSockets((socket) => socket.write(`${OK}HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nno`));
    const http = client();
    for (let count = 0; count < 3; count++) expect((await http.get(site.origin)).text).toBe('ok');
  });
});

describe('the deadline', () => {
  test('covers a lookup that hangs', async () => {
    expect((await client({ resolve: never }).get('http://site.test/', { timeoutMs: 50 })).reason).toBe('timeout');
  });

  test.each([
    ['a head', 'http', ''],
    ['a TLS handshake', 'https', ''],
    ['a body', 'http', 'HTTP/1.1 200 OK\r\n\r\nstart'],
    ['a sloppy body', 'http', 'HTTP/1.1 200 OK\n\nstart'],
  ])('covers %s that hangs, and frees the socket', async (_, scheme, start) => {
    const site = await serveSockets((socket) => socket.write(start));
    expect((await client().get(`${scheme}://127.0.0.1:${site.port}/`, { timeoutMs: 200 })).reason).toBe('timeout');
    await closed(site);
  });

  test('gives way to a signal, and to closing', async () => {
    const site = await serve(() => {});
    const http = client();
    expect((await http.get(site.origin, { signal: AbortSignal.timeout(50) })).reason).toBe('aborted');
    const open = http.get(site.origin);
    await http.close();
    expect((await open).reason).toBe('aborted');
    expect((await http.get(site.origin)).reason).toBe('aborted');
  });
});

describe('limits', () => {
  test('drop an unwanted type or a stated excess at the headers', async () => {
    const site = await serveSockets((socket) =>
      socket.write('HTTP/1.1 200 OK\r\nContent-Type: Video/MP4; a=b\r\nContent-Length: 9000000\r\n\r\n'),
    );
    const wants = vi.fn(() => false);
    expect(await client().get(site.origin, { wants })).toMatchObject({ reason: 'unwanted-type', status: 200 });
    expect(wants).toHaveBeenCalledWith('video/mp4');
    expect((await client().get(site.origin)).reason).toBe('body-too-large');
    await closed(site);
  });

  test('are not met by a body in thousands of chunks', async () => {
    const chunks = '1\r\na\r\n1\r\nb\r\n'.repeat(3000);
    const site = await serveBytes(`HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${chunks}0\r\n\r\n`);
    expect((await client().get(site.origin)).text).toBe('ab'.repeat(3000));
  });

  test('stop an endless body, or truncate it if asked', async () => {
    const site = await serve((_, response) => response.write('x'.repeat(5000)));
    expect((await client().get(site.origin, { maxBodyBytes: 100 })).reason).toBe('body-too-large');
    expect((await client().get(site.origin, { maxBodyBytes: 100, truncate: true })).text).toBe('x'.repeat(100));
  });
});

describe('a sloppy response', () => {
  const CHUNKS = '2\r\nok\r\n0\r\n\r\n';
  test.each(
    Object.entries({
      'no reason phrase': 'HTTP/1.0 200\r\nA: b\r\n\r\nok',
      'bare line feeds': 'HTTP/1.1 200 OK\nA: b\n\nok',
      'mixed line ends': 'HTTP/1.1 200 OK\r\nA: b\n\r\nok',
      'blank lines first': '\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n\r\nok',
      'a byte order mark first': '\xef\xbb\xbfHTTP/1.1 200 OK\r\nA: b\r\n\r\nok',
      'an odd status line': 'http/1.2  200OK\r\nA: b\r\n\r\nok',
      'an empty field': 'HTTP/1.1 200 OK\r\nX:\r\nA: b\r\n\r\nok',
      'a folded field': 'HTTP/1.1 200 OK\r\nA:\r\n b\r\n\r\nok',
      'a space before a colon': 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA : b\r\n\r\nok',
      'lines that are no fields': 'HTTP/1.1 200 OK\r\nPHP warning\r\nMy Name: x\r\n: y\r\nA: b\r\n\r\nok',
      'control bytes in a value': 'HTTP/1.1 200 OK\r\nX: \x00\x01\x7f\r\nA: b\r\n\r\nok',
      'a repeated length': 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2, 2\r\nA: b\r\n\r\nok',
      'a length that is no number': 'HTTP/1.1 200 OK\r\nContent-Length: -1\r\nA: b\r\n\r\nok',
      'a length and chunks': `HTTP/1.1 200 OK\r\nContent-Length: 9\r\nTransfer-Encoding: chunked\r\nA: b\r\n\r\n${CHUNKS}`,
      'chunked twice': `HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked, chunked\r\nA: b\r\n\r\n${CHUNKS}`,
      'loose chunks': 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\nA: b\r\n\r\n2 \r\nok\n0\n\n',
      'bytes after the body': 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b\r\n\r\nok<!-- cached -->',
      'bytes after a sloppy body': 'HTTP/1.1 200 OK\nContent-Length: 2\nA: b\n\nok<!-- cached -->',
      'an unasked 100': 'HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n\r\nok',
      'early hints': 'HTTP/1.1 103 Early Hints\r\nA: c\r\n\r\nHTTP/1.1 200 OK\r\nA: b\r\n\r\nok',
      'an offer to upgrade': 'HTTP/1.1 200 OK\r\nUpgrade: h2\r\nConnection: Upgrade, close\r\nA: b\r\n\r\nok',
      'a 200 KB head': `HTTP/1.1 200 OK\r\n${`X: ${'x'.repeat(60)}\r\n`.repeat(3000)}A: b\r\n\r\nok`,
      'a sloppy 200 KB head': `HTTP/1.1 200 OK\n${`X: ${'x'.repeat(60)}\n`.repeat(3000)}A: b\n\nok`,
    }),
  )('is read with %s', async (_, response) => {
    const site = await serveBytes(response);
    expect(await client().get(site.origin)).toMatchObject({ status: 200, headers: { a: 'b' }, text: 'ok' });
  });

  test('costs its origin a second request only once', async () => {
    const body = 'x'.repeat(900_000);
    const site = await serveBytes(`HTTP/1.1 200 OK\n\n${body}`);
    const http = client();
    for (let count = 0; count < 3; count++) expect((await http.get(site.origin)).text).toBe(body);
    expect(site.connections).toBe(4);
  });
});

describe('a failure is named', () => {
  test.each([
    ['body-cut-short', 'HTTP/1.1 200 OK\r\nContent-Length: 90\r\n\r\nstart'],
    ['body-cut-short', 'HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 90\r\n\r\nstart'],
    ['body-cut-short', 'HTTP/1.1 200 OK\nContent-Length: 90\n\nstart'],
    ['body-cut-short', 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n'],
    ['body-cut-short', 'HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n9\r\nok'],
    ['body-cut-short', 'HTTP/1.1 200 OK\nTransfer-Encoding: chunked\n\n9\r\nok'],
    ['bad-response', 'SSH-2.0-OpenSSH\r\n'],
    ['bad-response', 'HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 3\r\n\r\nok!'],
    ['connection-reset', 'HTTP/1.1 200 OK\r\nContent-'],
  ])('%s for %j', async (reason, response) => {
    expect((await client().get((await serveBytes(response)).origin)).reason).toBe(reason);
  });

  test('bad-response for a head past the limit', async () => {
    const site = await serveBytes(`HTTP/1.1 200 OK\r\nX: ${'x'.repeat(300_000)}\r\n\r\n`);
    expect((await client().get(site.origin)).reason).toBe('bad-response');
  });

  test('body-cut-short when a reset ends a body of no stated length', async () => {
    const site = await serveSockets((socket) => socket.write('HTTP/1.0 200 OK\r\n\r\nstart'));
    const wants = () => Boolean(setImmediate(() => [...site.open][0].resetAndDestroy()));
    expect((await client().get(site.origin, { wants })).reason).toBe('body-cut-short');
  });

  test('connection-refused', async () => {
    expect((await client().get(`http://127.0.0.1:${await unusedPort()}/`)).reason).toBe('connection-refused');
  });

  test.each([
    ['ENOTFOUND', 'dns-not-found'],
    ['ESERVFAIL', 'dns-failure'],
    ['ECONNREFUSED', 'dns-failure'],
    ['EMFILE', 'network-down'],
  ])('for a lookup that gives %s', async (code, reason) => {
    const resolve = () => Promise.reject(Object.assign(new Error(code), { code }));
    expect((await client({ resolve }).get('http://site.test/')).reason).toBe(reason);
  });

  test.each([
    [304, 'HTTP/1.1 304 Not Modified\r\nContent-Length: 90\r\nContent-Encoding: gzip\r\n\r\n'],
    [301, 'HTTP/1.1 301 Moved\r\nContent-Length: 90\r\nLocation: /a\r\n\r\ncut'],
    [429, 'HTTP/1.1 429 Slow\r\nContent-Encoding: gzip\r\n\r\n\x00\x01\x02\xff'],
    [404, `HTTP/1.1 404 Missing\r\n\r\n${'x'.repeat(2_000_000)}`],
  ])('but a bad body does not hide a %i', async (status, response) => {
    const result = await client().get((await serveBytes(response)).origin, { wants: () => false });
    expect(result.reason).toBeUndefined();
    expect(result.status).toBe(status);
  });
});

describe('the address guard', () => {
  test.each([
    '127.0.0.1',
    '2130706433',
    '0x7f.1',
    '0177.0.0.1',
    '127.1.',
    '①②⑦.0.0.1',
    '[::ffff:127.0.0.1]',
    'site.test',
  ])('refuses %s before connecting', async (host) => {
    const site = await serveBytes(OK);
    const result = await client({ allowNet: [] }).get(`http://${host}:${site.port}/`);
    expect(result).toMatchObject({
      reason: 'address-refused',
      detail: expect.stringMatching(/--allow-net 127.0.0.1$/),
    });
    expect(site.connections).toBe(0);
  });

  test('connects only to an answer that it admitted, and looks up once', async () => {
    const site = await serve((_, response) => response.end('ok'), { host: '127.0.0.2' });
    const refused = createServer((_, response) => response.end('refused')).listen(site.port, '127.0.0.3');
    const resolve = vi.fn(async () => [{ address: '127.0.0.3' }, { address: '127.0.0.2' }]);
    const { text } = await client({ allowNet: ['127.0.0.2'], resolve }).get(`http://site.test:${site.port}/`);
    refused.close();
    expect(text).toBe('ok');
    expect(resolve).toHaveBeenCalledTimes(1);
  });

  test('is off for configured endpoints', async () => {
    expect((await client({ allowNet: [], unguarded: true }).get((await serveBytes(OK)).origin)).text).toBe('ok');
  });
});

test('whatever a server sends gives a response or a failure, without waiting for the deadline', async () => {
  const start = fc.constantFrom(
    '',
    ...[100, 101, 103, 200, 200, 204, 304, 999].map((status) => `HTTP/1.1 ${status} X\r\n`),
  );
  const fields = [
    'Content-Length: 2',
    'Transfer-Encoding: chunked',
    'Connection: upgrade',
    'Upgrade: x',
    'Connection: close',
    'Content-Encoding: br',
  ];
  const rest = soup(...[...fields, '', '', '', '0', '2', 'ok'].map((line) => `${line}\r\n`), OK);
  let response = '';
  const site = await serveSockets((socket) => socket.end(response));
  const http = client();
  let runs = 0;
  await fc.assert(
    fc.asyncProperty(start, rest, async (...parts) => {
      response = parts.join('');
      const { body, reason } = await http.get(`http://host${runs++}.test:${site.port}/`);
      if (!body) expect(reason).toMatch(/^(bad-response|bad-encoding|body-cut-short|connection-reset)$/);
    }),
    SEEDED,
  );
});
