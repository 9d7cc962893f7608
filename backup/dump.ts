/**
 * A backup stops no worker, so its parts are read at different times. It first notes how far each stage has committed.
 * Then it reads the frontier, the tables and the claims, and last every record from those commits to the topics' ends.
 * Whatever changed in between was caused by one of those records, or led to one. Replay is harmless, so a restored crawl
 * goes on as it would after a crash.
 */
import type { OutgoingMessage, ReadLog } from '../backends/bus.ts';
import type { Frontier } from '../backends/frontier.ts';
import { allTopics } from '../schemas/topics.ts';
import { VERSION } from '../support/version.ts';
import { type Block, type Content, FINGERPRINT_BYTES } from './blocks.ts';
import { reframing } from './reframe.ts';
import { type Stores, savedTopics } from './stores.ts';
import { dumpTable, latestMigration, listTables } from './tables.ts';

const ITEMS_PER_BLOCK = 5_000;

/** An empty list gives one empty slice. */
const slicesOf = <Item>(items: Item[]): Item[][] =>
  Array.from({ length: Math.ceil(items.length / ITEMS_PER_BLOCK) || 1 }, (_, index) =>
    items.slice(index * ITEMS_PER_BLOCK, (index + 1) * ITEMS_PER_BLOCK),
  );

export const topicVersions = (): Record<string, number> =>
  Object.fromEntries(allTopics.map(({ name, earlier = [] }) => [name, earlier.length + 1]));

async function* frontierBlocks(frontier: Frontier, partition: number): AsyncGenerator<Block> {
  const empty = { kind: 'frontier' as const, partition, counts: {}, notes: {}, seen: Buffer.alloc(0), entries: [] };
  for await (const { counts = {}, notes = {}, seen = [], put = [] } of frontier.dump(partition)) {
    const packed = Buffer.alloc(seen.length * FINGERPRINT_BYTES);
    for (const [index, fingerprint] of seen.entries()) packed.writeBigInt64BE(fingerprint, index * FINGERPRINT_BYTES);
    const [first = [], ...rest] = slicesOf(put);
    // A dump deletes no note.
    yield { ...empty, counts, notes: notes as Record<string, string>, seen: packed, entries: first };
    for (const entries of rest) yield { ...empty, entries };
  }
}

/** The first query starts the embedded warehouse, which takes 250 MB. So none comes before the frontier has been read. */
async function* tableBlocks({ warehouse, log }: Stores): AsyncGenerator<Block> {
  const { own, foreign } = await listTables(warehouse);
  if (foreign.length > 0) log.warn(`These tables are not Weir's, and are left out: ${foreign.join(', ')}.`);
  for (const table of own) yield* dumpTable(warehouse, table);
}

async function* stateBlocks(stores: Stores, logs: ReadLog[]): AsyncGenerator<Block> {
  const { bus, frontier, claims } = stores;
  const { forBackup } = await reframing(stores);
  const blockOf = async (messages: OutgoingMessage[]): Promise<Block> => ({
    kind: 'messages',
    messages: await forBackup(messages),
  });

  let hasReadStores = false;
  for await (const messages of bus.backlog(logs)) {
    if (hasReadStores) {
      yield await blockOf(messages);
      continue;
    }
    for (let partition = 0; partition < bus.partitions; partition++) yield* frontierBlocks(frontier, partition);
    yield* tableBlocks(stores);
    for await (const rows of claims.dump()) yield { kind: 'claims', rows };
    hasReadStores = true;
  }
  // A job is published before its seeds, so now every record's job is there.
  for (const { name } of savedTopics('table')) {
    for (const rows of slicesOf(await bus.readTable(name)))
      yield await blockOf(rows.map((row) => ({ ...row, topic: name })));
  }
}

function count(block: Block, counts: Content<'end'>): void {
  if (block.kind === 'rows') counts.rows += block.count;
  else if (block.kind === 'claims') counts.claims += block.rows.length;
  else if (block.kind === 'messages') counts.records += block.messages.length;
  else if (block.kind === 'frontier') {
    counts.queued += block.entries.length;
    counts.seen += block.seen.length / FINGERPRINT_BYTES;
  }
}

/** The blocks of a whole backup. `logs` names each log's readers. */
export async function* dump(stores: Stores, logs: ReadLog[]): AsyncGenerator<Block> {
  yield {
    kind: 'header',
    weir: VERSION,
    created_at: Date.now(),
    partitions: stores.bus.partitions,
    migration: latestMigration,
    topics: topicVersions(),
    predates_records: await stores.claims.predatesRecords(),
  };
  const counts = { queued: 0, seen: 0, rows: 0, claims: 0, records: 0 };
  for await (const block of stateBlocks(stores, logs)) {
    count(block, counts);
    yield block;
  }
  yield { kind: 'end', ...counts };
}
