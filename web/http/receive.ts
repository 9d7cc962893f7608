import type { BodyShare } from './body-room.ts';
import type { Connection } from './connection.ts';
import type { Deadline } from './deadline.ts';
import type { HttpRequest } from './exchange.ts';
import { FetchError, SloppyResponseError, toFetchError } from './failures.ts';
import type { Headers } from './headers.ts';
import { mediaTypeOf } from './media-types.ts';

/** The body of a redirect or an error is read only to recognise a block page. */
export const MAX_ERROR_BODY_BYTES = 256 * 1024;

/** A body sent a byte at a time would otherwise take a hundred times its size in memory. */
const CHUNKS_PER_MERGE = 1024;

export const isSuccess = (status: number): boolean => status >= 200 && status < 300;

/** As much of a response as arrived. */
export interface Received {
  head?: { status: number; headers: Headers };
  chunks: Buffer[];
  bytes: number;
  /** Why it is not whole. The connection is of no more use then. */
  failure?: FetchError;
}

const tooLarge = (maxBytes: number) => new FetchError('body-too-large', `the body is over ${maxBytes} bytes`);

function refusalAtHead(headers: Headers, request: HttpRequest): FetchError | undefined {
  const mediaType = mediaTypeOf(headers['content-type']);
  if (request.wants?.(mediaType) === false) {
    return new FetchError('unwanted-type', `the media type is ${mediaType || 'not stated'}`);
  }
  const isTooLarge = !request.truncate && Number(headers['content-length']) > request.maxBodyBytes;
  return isTooLarge ? tooLarge(request.maxBodyBytes) : undefined;
}

/** What bounds one request in time and in memory. */
export interface Bounds {
  deadline: Deadline;
  share: BodyShare;
}

/** Sends one request and collects its response, within the request's limits. Never rejects. */
export function receive(
  connection: Connection,
  outgoing: { path: string; headers: Headers },
  request: HttpRequest,
  { deadline, share }: Bounds,
): Promise<Received> {
  const { signal } = deadline;
  return new Promise((resolve) => {
    const received: Received = { chunks: [], bytes: 0 };
    let maxBytes = request.maxBodyBytes;
    let mergedChunks = 0;
    let isSettled = false;

    function settle(failure?: FetchError): void {
      if (isSettled) return;
      isSettled = true;
      signal.removeEventListener('abort', abort);
      resolve({ ...received, failure });
    }
    const abort = () => settle(signal.reason);

    function head(status: number, headers: Headers): void {
      received.head = { status, headers };
      if (!isSuccess(status)) maxBytes = Math.min(maxBytes, MAX_ERROR_BODY_BYTES);
      const refusal = isSuccess(status) ? refusalAtHead(headers, request) : undefined;
      if (refusal) settle(refusal);
    }

    function data(chunk: Buffer): void {
      if (isSettled) return;
      received.chunks.push(chunk);
      received.bytes += chunk.length;
      if (received.chunks.length === mergedChunks + CHUNKS_PER_MERGE) {
        received.chunks.push(Buffer.concat(received.chunks.splice(mergedChunks++)));
      }
      if (received.bytes > maxBytes) settle(tooLarge(maxBytes));
      else waitForRoom();
    }

    function waitForRoom(): void {
      const stated = Number(received.head?.headers['content-length']);
      const room = share.grew(received.bytes, stated >= received.bytes ? Math.min(stated, maxBytes) : maxBytes + 1);
      if (!room) return;
      connection.pause();
      void deadline.suspendedDuring(room).then(() => isSettled || connection.resume());
    }

    function fail(error: unknown): void {
      if (isSettled) return;
      const failure = toFetchError(error, 'bad-response');
      if (!received.head || failure instanceof SloppyResponseError) settle(failure);
      else
        settle(new FetchError('body-cut-short', `the body stopped after ${received.bytes} bytes: ${failure.message}`));
    }

    if (signal.aborted) return abort();
    signal.addEventListener('abort', abort);
    try {
      connection.send(outgoing.path, outgoing.headers, { head, data, end: () => settle(), fail }, request);
    } catch (error) {
      fail(error);
    }
  });
}
