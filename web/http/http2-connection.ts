import { type ClientHttp2Stream, connect, constants, type IncomingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { type Connection, IDLE_TIMEOUT_MS } from './connection.ts';
import { codeOf, FetchError, SloppyResponseError } from './failures.ts';
import { headersOf, MAX_HEAD_BYTES } from './headers.ts';
import { ignoreError } from './sockets.ts';

const WINDOW_BYTES = 2 ** 20;
const MAX_HEADER_FIELDS = 2000;
/** Faults of a server's HTTP/2 that its HTTP/1.1 may not have. */
const TRY_HTTP1 = new Set([
  constants.NGHTTP2_PROTOCOL_ERROR,
  constants.NGHTTP2_HTTP_1_1_REQUIRED,
  constants.NGHTTP2_ENHANCE_YOUR_CALM,
]);

/** Uses Node's client, since undici's drops the request in flight when a server retires a connection gracefully. */
export function http2Connection(socket: Socket, origin: string): Connection {
  const session = connect(origin, {
    createConnection: () => socket,
    maxHeaderListPairs: MAX_HEADER_FIELDS,
    settings: { enablePush: false, initialWindowSize: WINDOW_BYTES, maxHeaderListSize: MAX_HEAD_BYTES },
  });
  let idleTimer: NodeJS.Timeout | undefined;
  let current: ClientHttp2Stream | undefined;
  const destroy = () => {
    clearTimeout(idleTimer);
    session.destroy();
    socket.destroy();
  };
  session.on('error', ignoreError).once('close', destroy);
  session.once('connect', () => session.destroyed || session.setLocalWindowSize(WINDOW_BYTES));

  return {
    socket,
    destroy,
    pause: () => current?.pause(),
    resume: () => current?.resume(),
    send(path, { host, ...headers }, sink, { method = 'GET', body }) {
      clearTimeout(idleTimer);
      if (session.closed || session.destroyed) {
        return sink.fail(new FetchError('connection-reset', 'the server closed the connection'));
      }
      session.ref();
      const stream = session.request({ ':method': method, ':path': path, ':authority': host, ...headers });
      if (method !== 'GET') stream.end(body);
      current = stream;
      let hasHead = false;
      let missingBytes = 0;
      let streamError: Error | undefined;
      stream.on('response', (parsed: IncomingHttpHeaders, _flags: number, fields: string[]) => {
        hasHead = true;
        missingBytes = Number(parsed[':status']) === 304 ? 0 : Number(parsed['content-length'] ?? 0);
        // The first field is always :status.
        sink.head(Number(parsed[':status']), headersOf(fields.slice(2)));
      });
      stream.on('data', (chunk: Buffer) => {
        missingBytes -= chunk.length;
        sink.data(chunk);
      });
      stream.on('error', (error: Error) => {
        streamError = error;
      });
      // A cancelled stream emits 'end' like a whole one; only its code and its length tell them apart.
      stream.on('close', () => {
        session.unref();
        if (!session.destroyed) idleTimer = setTimeout(destroy, IDLE_TIMEOUT_MS).unref();
        const isClean = !streamError && stream.rstCode === constants.NGHTTP2_NO_ERROR;
        if (hasHead && isClean && missingBytes <= 0) return sink.end();
        const detail = streamError?.message ?? `the HTTP/2 stream was closed with code ${stream.rstCode}`;
        const isSloppy = !hasHead && (TRY_HTTP1.has(stream.rstCode) || codeOf(streamError) === 'ERR_HTTP2_ERROR');
        sink.fail(isSloppy ? new SloppyResponseError(detail) : new FetchError('connection-reset', detail));
      });
    },
  };
}
