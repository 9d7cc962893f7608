/** A method that gives a stream is read from another process through a cursor, which the folder's holder keeps. */
import { randomUUID } from 'node:crypto';
import { type Call, CursorLostError } from './rpc.ts';

export const CURSORS = 'cursors';

/** Reads the stream that `source` gives, one call for each item. */
export async function* readThroughCursor<Item>(
  call: (call: Call) => Promise<unknown>,
  source: Call,
): AsyncGenerator<Item> {
  const id = randomUUID();
  const ask = (method: keyof Cursors, ...args: unknown[]) => call({ part: CURSORS, method, args: [id, ...args] });
  await ask('open', source);
  try {
    for (;;) {
      const { done, value } = (await ask('next')) as IteratorResult<Item>;
      if (done) return;
      yield value;
    }
  } finally {
    await ask('close');
  }
}

/** The open cursors of one caller. */
export class Cursors {
  readonly #open = new Map<string, AsyncIterator<unknown>>();
  readonly #invoke: (source: Call) => Promise<unknown>;

  constructor(invoke: (source: Call) => Promise<unknown>) {
    this.#invoke = invoke;
  }

  answer({ method, args }: Call): Promise<unknown> {
    const [id, source] = args as [string, Call];
    if (method === 'open') return this.open(id, source);
    return method === 'next' ? this.next(id) : this.close(id);
  }

  async open(id: string, source: Call): Promise<void> {
    const stream = (await this.#invoke(source)) as AsyncIterable<unknown>;
    this.#open.set(id, stream[Symbol.asyncIterator]());
  }

  async next(id: string): Promise<IteratorResult<unknown>> {
    const cursor = this.#open.get(id);
    if (!cursor) throw new CursorLostError('Another process took over the data folder while it was being read.');
    return cursor.next();
  }

  async close(id: string): Promise<void> {
    const cursor = this.#open.get(id);
    this.#open.delete(id);
    await cursor?.return?.();
  }

  /** A cursor holds back the trimming of logs and LevelDB's compaction, so none may outlive its caller. */
  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((id) => this.close(id)));
  }
}
