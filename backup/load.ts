import type { OutgoingMessage } from '../backends/bus.ts';
import type { Lease } from '../backends/frontier.ts';
import { withScratchDatabase } from '../backends/level/scratch-claims.ts';
import { JobTable } from '../jobs/job-table.ts';
import { counters } from '../schemas/counters.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { silentLog } from '../support/log.ts';
import type { Backup } from './backup-file.ts';
import { FrontierLoader } from './frontier-loader.ts';
import { reframing } from './reframe.ts';
import { Repartition } from './repartition.ts';
import { SeenRouter } from './seen-router.ts';
import type { Stores } from './stores.ts';
import { rowsIn } from './tables.ts';

/**
 * A watermark's name ends in its partition. Under another count, each reader's partitions all get its latest, so that no
 * window is published again with only a part of its requests.
 */
async function spreadWatermarks({ bus, records }: Stores): Promise<void> {
  const latest = new Map<string, number>();
  for (const { reader, closed_until } of await records.readTable(topics.watermarks)) {
    const stem = reader.replace(/\d+$/, '');
    latest.set(stem, Math.max(closed_until, latest.get(stem) ?? 0));
  }
  const watermarks = [...latest].flatMap(([stem, closed_until]) =>
    Array.from({ length: bus.partitions }, (_, partition) => ({ reader: stem + partition, closed_until })),
  );
  await records.publish(watermarks.map((watermark) => write(topics.watermarks, watermark)));
}

async function loadBlocks(backup: Backup, stores: Stores, frontier: FrontierLoader): Promise<void> {
  const { bus, claims, warehouse } = stores;
  const { forBus } = await reframing(stores);
  const publish = async (messages: OutgoingMessage[]) => messages.length > 0 && bus.publish(await forBus(messages));
  for await (const block of backup.blocks()) {
    if (block.kind === 'frontier') await frontier.load(block);
    else if (block.kind === 'rows') await warehouse.insert(block.table, rowsIn(block.json_lines));
    else if (block.kind === 'claims') await claims.load(block.rows);
    else if (block.kind === 'messages') await publish(block.messages);
  }
}

/** Fills empty stores. `leases` has one for each partition, in their order. No worker starts until it has finished. */
export async function load(backup: Backup, stores: Stores, leases: Lease[]): Promise<void> {
  const { header } = backup;
  const { bus, frontier, claims, warehouse, records } = stores;
  const mark = (count: number) => frontier.apply(leases[0] as Lease, { counts: { [counters.restoring]: count } });
  await mark(1);
  if (header.predates_records) await claims.markPredatesRecords();
  await withScratchDatabase(async (scratch) => {
    const plan = new Repartition(header.partitions, bus.partitions);
    const loader = new FrontierLoader(frontier, leases, plan, new SeenRouter(scratch, plan));
    await loadBlocks(backup, stores, loader);
    const jobs = new JobTable(records, { log: silentLog });
    await jobs.refresh();
    await loader.finish(warehouse, jobs);
  });
  if (header.partitions !== bus.partitions) await spreadWatermarks(stores);
  await mark(-1);
}
