import { constants, createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import { describe, expect, test } from 'vitest';
import { certificate, client, listen, serve } from './servers.ts';

const identity = certificate();
const trusting = () => client({ ca: identity.cert });
const secure = (server) => listen(server, { scheme: 'https' });

describe('TLS', () => {
  const describeSocket = ({ socket }, response) =>
    response.setHeader('connection', 'close').end(`${socket.servername} ${socket.isSessionReused()}`);

  test.each(['TLSv1.2', 'TLSv1.3'])('names the host, and resumes sessions under %s', async (maxVersion) => {
    const site = await secure(createServer({ ...identity, maxVersion }, describeSocket));
    const http = trusting();
    expect((await http.get(`https://site.test:${site.port}/`)).text).toBe('site.test false');
    expect((await http.get(`https://site.test:${site.port}/`)).text).toMatch(/true$/);
    expect((await http.get(site.origin)).text).toBe('false false');
  });

  test.each(['TLSv1.2', 'TLSv1.3'])('names certificate errors under %s, every time', async (maxVersion) => {
    const site = await secure(createServer({ ...identity, maxVersion }, describeSocket));
    const named = (code) => ({ reason: 'certificate', detail: expect.stringContaining(code) });
    expect(await client().get(site.origin)).toMatchObject(named('SELF_SIGNED'));
    const http = trusting();
    await http.get(`https://site.test:${site.port}/`);
    for (let count = 0; count < 2; count++) {
      expect(await http.get(`https://other.test:${site.port}/`)).toMatchObject(named('ALTNAME_INVALID'));
    }
  });

  test('fails by name on a port without it', async () => {
    const site = await serve(() => {});
    expect((await client().get(`https://127.0.0.1:${site.port}/`)).reason).toBe('tls');
  });

  test('carries sloppy responses too', async () => {
    const site = await secure(createServer(identity, ({ socket }) => socket.end('HTTP/1.1 200 OK\nA : b\n\nok')));
    expect((await trusting().get(site.origin)).text).toBe('ok');
  });
});

describe('HTTP/2', () => {
  const serveStreams = (answer) =>
    secure(
      createSecureServer({ ...identity, maxSendHeaderBlockLength: 2 ** 20 }).on('stream', (stream, headers) =>
        answer(
          stream.on('error', () => {}),
          headers,
        ),
      ),
    );

  test('carries large heads and bodies on one connection', async () => {
    const body = 'x'.repeat(900_000);
    const site = await serveStreams((stream, headers) => {
      const large = Array(200).fill('y'.repeat(500));
      stream.respond({ 'set-cookie': ['a=1', 'b=2'], location: '/caf\xc3\xa9', path: headers[':path'], large });
      stream.end(body);
    });
    const http = trusting();
    for (let count = 0; count < 3; count++) {
      const { headers, text } = await http.get(`${site.origin}/a?'`);
      expect(headers).toMatchObject({ 'set-cookie': 'a=1\nb=2', location: '/caf%C3%A9', path: "/a?'" });
      expect(text).toBe(body);
    }
    expect(site.connections).toBe(1);
  });

  test('finishes a response on a connection that is being retired', async () => {
    const site = await serveStreams((stream) => {
      stream.respond();
      stream.session.goaway();
      setTimeout(() => stream.end('ok'), 20);
    });
    const http = trusting();
    for (let count = 0; count < 3; count++) expect((await http.get(site.origin)).text).toBe('ok');
  });

  test.each(
    Object.entries({
      'a failed stream': (stream) => stream.destroy(new Error('failed')),
      'a stream dropped without an error': (stream) => stream.destroy(),
      'a closed session': (stream) => stream.session.destroy(),
      'a lost connection': (_, site) => site.open.forEach((socket) => void socket.destroy()),
    }),
  )('does not take %s for a whole body', async (_, cut) => {
    const site = await serveStreams((stream) => {
      stream.respond({ 'content-length': 90 });
      stream.write('start', () => setTimeout(cut, 20, stream, site));
    });
    expect((await trusting().get(site.origin)).reason).toBe('body-cut-short');
  });

  test('does not take a lost connection for the end of a body of no stated length', async () => {
    const site = await serveStreams((stream) => {
      stream.respond();
      stream.write('start', () => setTimeout(() => site.open.forEach((socket) => void socket.destroy()), 20));
    });
    expect((await trusting().get(site.origin)).reason).toBe('body-cut-short');
  });

  test('keeps the deadline', async () => {
    const site = await serveStreams((stream) => stream.respond());
    expect((await trusting().get(site.origin, { timeoutMs: 200 })).reason).toBe('timeout');
  });

  test('gives way to HTTP/1.1 when the server asks', async () => {
    const server = createSecureServer({ ...identity, allowHTTP1: true }, (request, response) => {
      if (request.stream) request.stream.close(constants.NGHTTP2_HTTP_1_1_REQUIRED);
      else response.end(request.httpVersion);
    });
    expect((await trusting().get((await secure(server)).origin)).text).toBe('1.1');
  });
});
