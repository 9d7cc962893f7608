import type { Socket } from 'node:net';
import { Client, errors } from 'undici';
import { type Connection, IDLE_TIMEOUT_MS } from './connection.ts';
import { codeOf, FetchError, SloppyResponseError } from './failures.ts';
import { type Headers, headersOf, MAX_HEAD_BYTES } from './headers.ts';
import { ignoreError } from './sockets.ts';
import { continuesBody } from './surplus.ts';
import { putOffWasmOptimization } from './wasm-tiering.ts';

function isSloppy(error: Error, hasHead: boolean): boolean {
  if (error instanceof errors.HTTPParserError) return !error.message.includes('Invalid EOF state');
  // Before the body, undici reports any bad field after Content-Length as a mismatch, and a 100 as "bad response".
  return !hasHead && (error instanceof errors.ResponseContentLengthMismatchError || error.message === 'bad response');
}

const endsAtClose = (headers: Headers) => !('content-length' in headers || 'transfer-encoding' in headers);

/** What a read from the socket held after a piece of body. undici's pieces are views into those reads. */
function surplusIn(read: Buffer | undefined, piece: Buffer | undefined): Buffer | undefined {
  if (!read || read.buffer !== piece?.buffer) return undefined;
  return read.subarray(Math.max(0, piece.byteOffset + piece.length - read.byteOffset));
}

/** HTTP/1.1 through undici's dispatch interface, which makes no stream or promise for a response. */
export function http1Connection(socket: Socket, origin: string): Connection {
  putOffWasmOptimization();
  let isHandedOver = false;
  let isPaused = false;
  let resumeParser = () => {};
  let lastRead: Buffer | undefined;
  const noteRead = (bytes: Buffer) => {
    lastRead = bytes;
  };
  const client = new Client(origin, {
    connect(_, callback) {
      const isGone = isHandedOver;
      isHandedOver = true;
      // undici expects its connector to answer later.
      queueMicrotask(() => {
        if (isGone) callback(new FetchError('connection-reset', 'the server closed the connection'), null);
        else callback(null, socket);
      });
    },
    maxHeaderSize: MAX_HEAD_BYTES,
    headersTimeout: 0,
    bodyTimeout: 0,
    keepAliveTimeout: IDLE_TIMEOUT_MS,
    keepAliveMaxTimeout: IDLE_TIMEOUT_MS,
    keepAliveTimeoutThreshold: 500,
  });

  return {
    socket,
    pause() {
      isPaused = true;
    },
    resume() {
      isPaused = false;
      resumeParser();
    },
    send(path, headers, sink, { method = 'GET', body }) {
      isPaused = false;
      let received: Headers | undefined;
      let lastPiece: Buffer | undefined;
      client.dispatch(
        { method, path, headers, body },
        {
          // Not before undici reads the socket, or a listener would set it flowing.
          onConnect: () => void socket.on('data', noteRead),
          onHeaders(status, fields, resume) {
            resumeParser = resume;
            if (status < 200) return true;
            received = headersOf(fields);
            sink.head(status, received);
            return true;
          },
          onData(chunk) {
            lastPiece = chunk;
            sink.data(chunk);
            return !isPaused;
          },
          onComplete() {
            socket.off('data', noteRead);
            const surplus = received?.['content-length'] ? surplusIn(lastRead, lastPiece) : undefined;
            lastRead = undefined;
            // undici takes a reset for the end of a body that has no stated length.
            if (codeOf(socket.errored) === 'ECONNRESET' && received && endsAtClose(received)) sink.fail(socket.errored);
            else if (continuesBody(surplus)) sink.fail(new SloppyResponseError('the body is longer than stated'));
            else sink.end();
          },
          onError: (error) =>
            sink.fail(isSloppy(error, received !== undefined) ? new SloppyResponseError(error) : error),
        },
      );
    },
    destroy() {
      client.destroy(null, ignoreError);
      socket.destroy();
    },
  };
}
