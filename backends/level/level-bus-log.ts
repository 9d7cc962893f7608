import type { BatchOperation, ClassicLevel } from 'classic-level';
import { WeirError } from '../../support/errors.ts';
import type { Message, TopicSpec } from '../bus.ts';
import { decodeChunk, decodeMark, encodeChunk, encodeMark, keys, type Mark, under } from './level-bus-format.ts';

export type Database = ClassicLevel<Buffer, Buffer>;
export type Operation = BatchOperation<Database, Buffer, Buffer>;

const DELIVERY_BYTES = 512 * 1024;
/** A chunk is delivered whole, so a sitemap's 50,000 links in one would pass any reader's limit. */
const CHUNK_BYTES = 256 * 1024;

/** One topic. Changes are staged as operations of the bus's next write, and take effect when that has succeeded. */
export class LevelLog {
  readonly name: string;
  end: Mark;
  /** The groups that are consuming now, and how to tell them of new messages. They hold back trimming too. */
  readonly listeners = new Map<string, () => void>();
  /** Places from which a backlog is being read. They hold back trimming too. */
  readonly pins = new Set<Mark>();
  readonly #db: Database;
  readonly #readers?: readonly string[];
  readonly #commits: Map<string, Mark>;
  readonly #unstored = new Set<string>();
  readonly #tail = new Map<number, Buffer>();
  /** A consumer that is further behind reads the disk. */
  readonly #maxTailBytes: number;
  #tailBytes = 0;
  #start: Mark;
  #staged: Buffer[] = [];

  static async open(db: Database, spec: TopicSpec, maxTailBytes: number): Promise<LevelLog> {
    const storedStart = await db.get(keys.start(spec.name));
    const start = storedStart ? decodeMark(storedStart) : { chunk: 0, offset: 0 };
    const chunks = { gte: keys.chunk(spec.name, start.chunk), lte: keys.chunk(spec.name, 2 ** 48 - 1) };
    const [last] = await db.values({ ...chunks, reverse: true, limit: 1 }).all();
    const prefix = keys.commit(spec.name);
    const stored = await db.iterator(under(prefix)).all();
    const commits = new Map(stored.map(([key, mark]) => [key.toString('utf8', prefix.length), decodeMark(mark)]));
    return new LevelLog(db, spec, start, last ? decodeMark(last) : start, commits, maxTailBytes);
  }

  private constructor(
    db: Database,
    spec: TopicSpec,
    start: Mark,
    end: Mark,
    commits: Map<string, Mark>,
    maxTailBytes: number,
  ) {
    this.name = spec.name;
    this.end = end;
    this.#db = db;
    this.#readers = spec.readers;
    this.#start = start;
    this.#commits = commits;
    this.#maxTailBytes = maxTailBytes;
  }

  committed(group: string): Mark {
    const mark = this.#commits.get(group);
    return mark && mark.chunk > this.#start.chunk ? mark : this.#start;
  }

  commit(group: string, mark: Mark): void {
    if (mark.chunk <= this.committed(group).chunk) return;
    this.#commits.set(group, mark);
    this.#unstored.add(group);
  }

  /** Whole chunks from `from`, which must be before the end, up to about the size of a delivery. */
  async read(from: Mark): Promise<{ messages: Message[]; next: Mark }> {
    const messages: Message[] = [];
    let next = from;
    for (let bytes = 0; next.chunk < this.end.chunk && bytes < DELIVERY_BYTES; ) {
      const chunk =
        this.#tail.get(next.chunk) ?? (await this.#db.get(keys.chunk(this.name, next.chunk), { fillCache: false }));
      if (!chunk) throw new WeirError(`The data folder is damaged: ${this.name} has no message ${next.offset}.`);
      decodeChunk(chunk, messages);
      next = decodeMark(chunk);
      bytes += chunk.length;
    }
    return { messages, next };
  }

  stageAppend(messages: Message[], operations: Operation[]): void {
    let [first, bytes] = [0, 0];
    for (const [index, { value }] of messages.entries()) {
      bytes += value?.length ?? 0;
      if (bytes < CHUNK_BYTES && index < messages.length - 1) continue;
      this.#stageChunk(messages.slice(first, index + 1), operations);
      [first, bytes] = [index + 1, 0];
    }
  }

  #stageChunk(messages: Message[], operations: Operation[]): void {
    const last = this.#staged.at(-1);
    const at = last ? decodeMark(last) : this.end;
    const value = encodeChunk({ chunk: at.chunk + 1, offset: at.offset + messages.length }, messages);
    this.#staged.push(value);
    operations.push({ type: 'put', key: keys.chunk(this.name, at.chunk), value });
  }

  /** Stages the new commits, and the deletion of what every group is done with. */
  stageUpkeep(operations: Operation[]): void {
    for (const group of this.#unstored) {
      operations.push({ type: 'put', key: keys.commit(this.name, group), value: encodeMark(this.committed(group)) });
    }
    this.#unstored.clear();
    if (!this.#readers || this.#start.chunk === this.end.chunk) return;
    const slowest = [...this.#readers, ...this.listeners.keys()]
      .map((group) => this.committed(group))
      .concat(...this.pins)
      .reduce((a, b) => (b.chunk < a.chunk ? b : a), this.end);
    if (slowest.chunk === this.#start.chunk) return;
    for (let chunk = this.#start.chunk; chunk < slowest.chunk; chunk++) {
      operations.push({ type: 'del', key: keys.chunk(this.name, chunk) });
      this.#dropFromTail(chunk);
    }
    operations.push({ type: 'put', key: keys.start(this.name), value: encodeMark(slowest) });
    // At once, so that a group which starts during the write asks for nothing that it deletes.
    this.#start = slowest;
  }

  written(): void {
    if (this.#staged.length === 0) return;
    for (const chunk of this.#staged.splice(0)) {
      this.#tail.set(this.end.chunk, chunk);
      this.#tailBytes += chunk.length;
      this.end = decodeMark(chunk);
    }
    while (this.#tailBytes > this.#maxTailBytes) this.#dropFromTail(this.end.chunk - this.#tail.size);
    for (const notify of this.listeners.values()) notify();
  }

  #dropFromTail(chunk: number): void {
    this.#tailBytes -= this.#tail.get(chunk)?.length ?? 0;
    this.#tail.delete(chunk);
  }
}
