import { isLive } from '../schemas/records/heartbeat.ts';
import { topics } from '../schemas/topics.ts';
import { WeirError } from '../support/errors.ts';
import type { Content } from './blocks.ts';
import { topicVersions } from './dump.ts';
import { type Stores, savedTopics } from './stores.ts';
import { latestMigration, listTables } from './tables.ts';

/** The file's format may be known while its tables or records are not. */
export function refuseNewerBackup(path: string, header: Content<'header'>): void {
  const known = topicVersions();
  const hasNewerTopic = Object.entries(header.topics).some(([name, version]) => version > (known[name] ?? 0));
  if (hasNewerTopic || header.migration > latestMigration)
    throw new WeirError(`${path} holds tables or records of a newer Weir (${header.weir}). Upgrade Weir.`);
}

async function some<Item>(items: AsyncIterable<Item>, test: (item: Item) => boolean): Promise<boolean> {
  for await (const item of items) if (test(item)) return true;
  return false;
}

/** Names the first thing that the stores hold. */
async function contentOf({ bus, frontier, claims, warehouse }: Stores): Promise<string | undefined> {
  for (let partition = 0; partition < bus.partitions; partition++) {
    if (await some(frontier.dump(partition), ({ seen, put }) => Boolean(seen?.length || put?.length)))
      return 'its frontier has URLs';
  }
  if (await some(claims.dump(), (rows) => rows.length > 0)) return 'it has claims on documents';
  for (const { name } of savedTopics('table'))
    if ((await bus.readTable(name)).length > 0) return `the topic ${name} has records`;
  const logs = savedTopics('log');
  const positions = await Promise.all(logs.map(({ name }) => bus.position('sink', name)));
  const used = logs.find((_, index) => positions[index]?.end);
  if (used) return `the topic ${used.name} has records`;
  for (const { name } of (await listTables(warehouse)).own)
    if ((await warehouse.select(`SELECT 1 FROM ${name} LIMIT 1`)).length > 0) return `the table ${name} has rows`;
  return undefined;
}

export const WORKER_RUNS = 'a worker is running there. Stop all workers, then run weir restore';

/** A restore cannot be mixed with another crawl, nor with a worker that would begin on half of it. */
export async function refuseUsedTarget(stores: Stores, place: string): Promise<void> {
  const content = await contentOf(stores);
  if (content)
    throw new WeirError(
      `Cannot restore into ${place}, which is not empty: ${content}. Choose a new --data folder or WEIR_NAMESPACE.`,
    );
  const workers = await stores.records.readTable(topics.workers);
  if (workers.some((worker) => isLive(worker, Date.now())))
    throw new WeirError(`Cannot restore into ${place}: ${WORKER_RUNS}.`);
}
