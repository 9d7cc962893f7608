import type { Socket } from 'node:net';
import type { HttpRequest } from './exchange.ts';
import type { Headers } from './headers.ts';

export const IDLE_TIMEOUT_MS = 15_000;

/** Gets `head`, any `data`, then `end`; or `fail` at any point. Calls after the first `end` or `fail` mean nothing. */
export interface ResponseSink {
  head(status: number, headers: Headers): void;
  data(chunk: Buffer): void;
  end(): void;
  fail(error: unknown): void;
}

/** One socket, which carries one request at a time and never reconnects. */
export interface Connection {
  socket: Socket;
  send(path: string, headers: Headers, sink: ResponseSink, request: Pick<HttpRequest, 'method' | 'body'>): void;
  /** Stops reading the response, so that the server stops sending it. What is already read may still be given. */
  pause(): void;
  resume(): void;
  destroy(): void;
}
