import { messageOf, WeirError } from '../../support/errors.ts';
import { withGrace } from '../../support/grace.ts';
import type { Log } from '../../support/log.ts';
import { isOutage } from '../clickhouse/engine.ts';
import type { Entry, QueueName } from '../frontier.ts';
import { Patience } from '../patience.ts';
import { Turns } from '../turns.ts';
import type { Warehouse } from '../warehouse.ts';
import { type Chunk, chunkIdOf, packEntries, unpackEntries } from './chunk.ts';

/** Makes a turn 500 chunks at most, whose ids fit in a query's parameter. */
const READ_WEIGHT = 10;
const NOTE_SPENT_EVERY_MS = 10_000;
const CLOSE_GRACE_MS = 1_000;
/** A Redis that crashes can forget its last writes, and so bring back a marker. Its chunk must still be there. */
const KEEP_SPENT_SECONDS = 3_600;

/** The chunks, in the warehouse. */
export class ChunkStore {
  private readonly reads = new Turns<string>((ids) => this.readAll(ids));
  private readonly patience: Patience;
  private readonly spent: { id: string }[] = [];
  private spentTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly warehouse: Warehouse,
    private readonly log: Log,
  ) {
    this.patience = new Patience('The spilled part of the frontier', isOutage, log);
  }

  write(chunks: Chunk[]): Promise<void> {
    const rows = chunks.map(({ id, entries }) => ({ id, entries: packEntries(entries) }));
    return this.warehouse.insert('frontier_chunks', rows);
  }

  async read(queue: QueueName, marker: Entry): Promise<Chunk> {
    const id = chunkIdOf(marker);
    return { id, marker, entries: unpackEntries(queue, await this.reads.submit<string>(id, READ_WEIGHT)) };
  }

  /** Notes that no marker names the chunk. Losing the note only wastes the chunk's room. */
  discard({ id }: Chunk): void {
    this.spent.push({ id });
    this.spentTimer ??= setTimeout(() => this.noteSpent(), NOTE_SPENT_EVERY_MS).unref();
  }

  async deleteSpent(keepSeconds = KEEP_SPENT_SECONDS): Promise<void> {
    const old = `id IN (SELECT id FROM frontier_chunks_spent WHERE spent_at <= now() - ${keepSeconds})`;
    const [found] = await this.warehouse.select(`SELECT 1 FROM frontier_chunks WHERE ${old} LIMIT 1`);
    if (found) await this.warehouse.render(`DELETE FROM frontier_chunks WHERE ${old}`, 'Null');
  }

  async close(): Promise<void> {
    this.patience.giveUp();
    await withGrace(this.noteSpent(), CLOSE_GRACE_MS);
  }

  private async noteSpent(): Promise<void> {
    clearTimeout(this.spentTimer);
    this.spentTimer = undefined;
    await this.warehouse
      .insert('frontier_chunks_spent', this.spent.splice(0))
      .catch((error: unknown) => this.log.warn(`Some spilled URLs will take up room for good: ${messageOf(error)}`));
  }

  private async readAll(ids: string[]): Promise<(string | Error)[]> {
    const sql = 'SELECT id, entries FROM frontier_chunks WHERE id IN {ids:Array(UUID)}';
    const rows = await this.patience.persist(() =>
      this.warehouse.select<{ id: string; entries: string }>(sql, { ids }),
    );
    const found = new Map(rows.map(({ id, entries }) => [id, entries]));
    const missing = (id: string) =>
      new WeirError(`Spilled URLs (chunk ${id}) are not in the warehouse. WEIR_CLICKHOUSE must name the crawl's own.`);
    return ids.map((id) => found.get(id) ?? missing(id));
  }
}
