import type { Socket } from 'node:net';
import { deserialize, serialize } from 'node:v8';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import { FencedError } from '../frontier.ts';

export interface Call {
  part: string;
  method: string;
  args: unknown[];
}

interface Reply {
  id: number;
  result?: unknown;
  error?: { name: string; message: string };
}

/** The other side went away, and may or may not have done the call. */
export class HungUpError extends Error {}

/** The holder that kept a cursor has gone, so the stream must be read again from its start. */
export class CursorLostError extends WeirError {
  override name = 'CursorLostError';
}

const ERRORS: Record<string, new (message: string) => Error> = { WeirError, UsageError, FencedError, CursorLostError };
const LENGTH_BYTES = 4;

function send(socket: Socket, message: unknown): void {
  const body = serialize(message);
  const length = Buffer.allocUnsafe(LENGTH_BYTES);
  length.writeUInt32BE(body.length);
  socket.write(length);
  socket.write(body);
}

function receive<Message>(socket: Socket, onMessage: (message: Message) => void): void {
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = LENGTH_BYTES;
  socket.on('error', () => socket.destroy());
  socket.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let bytes = Buffer.concat(chunks);
    try {
      for (;;) {
        needed = LENGTH_BYTES + (bytes.length < LENGTH_BYTES ? 0 : bytes.readUInt32BE());
        if (bytes.length < needed) break;
        onMessage(deserialize(bytes.subarray(LENGTH_BYTES, needed)));
        bytes = bytes.subarray(needed);
      }
    } catch {
      // A garbled message ends its connection, and never the crawl.
      socket.destroy();
    }
    chunks = [bytes];
    held = bytes.length;
  });
}

export function serveCalls(socket: Socket, answer: (call: Call) => Promise<unknown>): void {
  receive<Call & { id: number }>(socket, ({ id, ...call }) => {
    answer(call)
      .then((result) => send(socket, { id, result }))
      .catch((error) => send(socket, { id, error: { name: error?.name, message: messageOf(error) } }));
  });
}

export class Caller {
  private readonly waiting = new Map<number, (reply: Reply | undefined) => void>();
  private lastId = 0;

  constructor(private readonly socket: Socket) {
    receive<Reply>(socket, (reply) => this.waiting.get(reply.id)?.(reply));
    socket.once('close', () => {
      for (const settle of this.waiting.values()) settle(undefined);
    });
  }

  async call(call: Call): Promise<unknown> {
    if (this.socket.destroyed) throw new HungUpError();
    const id = ++this.lastId;
    send(this.socket, { ...call, id });
    const reply = await new Promise<Reply | undefined>((resolve) => this.waiting.set(id, resolve));
    this.waiting.delete(id);
    if (!reply) throw new HungUpError();
    if (reply.error) throw new (ERRORS[reply.error.name] ?? Error)(reply.error.message);
    return reply.result;
  }

  async close(): Promise<void> {
    this.socket.destroy();
  }
}
