import type { ResponseSink } from './connection.ts';
import { FetchError } from './failures.ts';
import { type Headers, headersOf, MAX_HEAD_BYTES } from './headers.ts';
import { continuesBody } from './surplus.ts';

const STATUS_LINE = /^.{0,4}?HTTP\b\S{0,8}[ \t]+([1-9]\d\d)(?!\d)/i;
const FIELD = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*/;
const CHUNK_SIZE = /^[ \t]*([0-9a-f]{1,12})[ \t]*(?:;|$)/i;
const LINE_FEED = 0x0a;
/** This many bytes after the stated length show whether they belong to the body. */
const TELLING_SURPLUS = 64;
/** A server that misstates a length may also ignore `Connection: close`, so silence ends a body that has reached it. */
const QUIET_MS = { surplus: 100, overrun: 2000 };

/** The body's stated length. With none, the body ends when the connection does. */
function lengthOf(headers: Headers): number {
  const stated = (headers['content-length'] ?? '').split(/[\n,]/).filter((length) => /^\d{1,15}$/.test(length.trim()));
  const [length = Number.POSITIVE_INFINITY, other] = new Set(stated.map(Number));
  if (other !== undefined) throw new FetchError('bad-response', 'the response states two different lengths');
  return length;
}

/** Reads one HTTP/1 response as forgivingly as a browser: any line ends, folded or broken fields, loose chunks. */
export class LenientParser {
  readonly #sink: ResponseSink;
  #state: 'status' | 'fields' | 'chunk-size' | 'chunk' | 'body' | 'surplus' | 'overrun' | 'done' = 'status';
  #surplus = Buffer.alloc(0);
  #line = '';
  /** Bytes since the last piece of body, which no other limit counts. */
  #overheadBytes = 0;
  #status = 0;
  #fields: string[] = [];
  #bytesLeft = 0;

  constructor(sink: ResponseSink) {
    this.#sink = sink;
  }

  /** The silence after which `end` is to be called, or 0 while more is owed. */
  get quietMs(): number {
    return this.#state === 'surplus' || this.#state === 'overrun' ? QUIET_MS[this.#state] : 0;
  }

  write(bytes: Buffer): void {
    try {
      for (let rest = bytes; rest.length > 0 && this.#state !== 'done'; ) {
        const isContent = this.#state === 'body' || this.#state === 'chunk' || this.#state === 'overrun';
        if (this.#state === 'surplus') rest = rest.subarray(this.#takeSurplus(rest));
        else rest = rest.subarray(isContent ? this.#takeContent(rest) : this.#takeLine(rest));
      }
    } catch (error) {
      this.#finish(error);
    }
  }

  /** The server has hung up, or the connection has failed with `error`. */
  end(error?: unknown): void {
    if (this.#state === 'surplus') this.#judgeSurplus();
    if (this.#state === 'done') return;
    const isWhole = this.#bytesLeft === Number.POSITIVE_INFINITY;
    this.#finish(
      error ?? (isWhole ? undefined : new FetchError('connection-reset', 'the server closed the connection')),
    );
  }

  #finish(error?: unknown): void {
    this.#state = 'done';
    if (error) this.#sink.fail(error);
    else this.#sink.end();
  }

  #takeContent(bytes: Buffer): number {
    const content = bytes.subarray(0, Math.min(this.#bytesLeft, bytes.length));
    this.#sink.data(content);
    this.#overheadBytes = 0;
    this.#bytesLeft -= content.length;
    if (this.#bytesLeft === 0 && this.#state === 'chunk') this.#state = 'chunk-size';
    else if (this.#bytesLeft === 0) this.#state = 'surplus';
    return content.length;
  }

  #takeSurplus(bytes: Buffer): number {
    const taken = bytes.subarray(0, TELLING_SURPLUS - this.#surplus.length);
    this.#surplus = Buffer.concat([this.#surplus, taken]);
    if (this.#surplus.length === TELLING_SURPLUS) this.#judgeSurplus();
    return taken.length;
  }

  #judgeSurplus(): void {
    if (continuesBody(this.#surplus)) {
      this.#state = 'overrun';
      this.#bytesLeft = Number.POSITIVE_INFINITY;
      this.#sink.data(this.#surplus);
    } else this.#finish();
  }

  #takeLine(bytes: Buffer): number {
    const lineFeedAt = bytes.indexOf(LINE_FEED);
    const taken = lineFeedAt < 0 ? bytes.length : lineFeedAt + 1;
    this.#overheadBytes += taken;
    if (this.#overheadBytes > MAX_HEAD_BYTES) throw new FetchError('bad-response', 'the head is too large');
    this.#line += bytes.toString('latin1', 0, taken);
    if (lineFeedAt < 0) return taken;
    const line = this.#line.replace(/[^\t -~\x80-\xff]/g, '');
    this.#line = '';
    if (this.#state === 'fields') this.#readField(line);
    else if (line.trim() && this.#state === 'status') this.#readStatus(line);
    else if (line.trim()) this.#readChunkSize(line);
    return taken;
  }

  #readStatus(line: string): void {
    this.#status = Number(STATUS_LINE.exec(line)?.[1]);
    if (!this.#status) throw new FetchError('bad-response', 'the answer is not HTTP');
    this.#fields = [];
    this.#state = 'fields';
  }

  #readField(line: string): void {
    const [start = '', name] = FIELD.exec(line) ?? [];
    if (name) this.#fields.push(name, line.slice(start.length));
    else if (line === '') this.#startBody();
    else if (/^[ \t]/.test(line) && this.#fields.length > 0) {
      const folded = this.#fields.pop();
      this.#fields.push(folded ? `${folded} ${line.trim()}` : line.trim());
    }
  }

  #startBody(): void {
    if (this.#status < 200) {
      this.#state = 'status';
      return;
    }
    const headers = headersOf(this.#fields);
    const isChunked = /chunked/i.test(headers['transfer-encoding'] ?? '');
    if (!isChunked) this.#bytesLeft = lengthOf(headers);
    else delete headers['content-length'];
    this.#state = isChunked ? 'chunk-size' : 'body';
    this.#sink.head(this.#status, headers);
    if (this.#status === 204 || this.#status === 304 || (!isChunked && this.#bytesLeft === 0)) this.#finish();
  }

  #readChunkSize(line: string): void {
    const size = CHUNK_SIZE.exec(line)?.[1];
    if (size === undefined) throw new FetchError('bad-response', 'a chunk has no size');
    this.#bytesLeft = Number.parseInt(size, 16);
    this.#state = 'chunk';
    if (this.#bytesLeft === 0) this.#finish();
  }
}
