/**
 * A fingerprint does not show its URL's domain, so it does not show its partition under another count. The table
 * `origins` has the URLs, though. Fingerprints wait in a scratch database, and each that a URL of that table gives goes to
 * that URL's partition. The rest, such as those of redirects' targets, go to every partition that could need them.
 */
import type { Database } from '../backends/level/database.ts';
import { writeBatch } from '../backends/level/database.ts';
import { scanInBatches } from '../backends/level/scan.ts';
import { rowBatchesOf } from '../backends/row-batches.ts';
import type { Warehouse } from '../backends/warehouse.ts';
import type { JobBook } from '../jobs/job.ts';
import { again } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { hostOf } from '../support/hosts.ts';
import { fingerprintsOf } from '../urls/identity.ts';
import { FINGERPRINT_BYTES } from './blocks.ts';
import type { Repartition } from './repartition.ts';

const NOTHING = Buffer.alloc(0);
const FAMILY_BYTES = 2;

function keyOf(family: number, fingerprint: bigint): Buffer {
  const key = Buffer.allocUnsafe(FAMILY_BYTES + FINGERPRINT_BYTES);
  key.writeUInt16BE(family);
  key.writeBigInt64BE(fingerprint, FAMILY_BYTES);
  return key;
}

/** A fingerprint, and a partition that must have it. */
export type Placed = [partition: number, fingerprint: bigint];

export class SeenRouter {
  readonly #scratch: Database;
  readonly #plan: Repartition;

  constructor(scratch: Database, plan: Repartition) {
    this.#scratch = scratch;
    this.#plan = plan;
  }

  add(source: number, fingerprints: bigint[]): Promise<void> {
    const keys = fingerprints.map((fingerprint) => keyOf(this.#plan.familyOf(source), fingerprint));
    return writeBatch(
      this.#scratch,
      keys.map((key) => ({ type: 'put', key, value: NOTHING })),
    );
  }

  /** Gives only what was added, since `origins` may have later URLs, which the restored crawl has yet to queue. */
  async *place(warehouse: Warehouse, jobs: JobBook): AsyncGenerator<Placed[]> {
    const plan = this.#plan;
    type Origin = Pick<Link, 'job' | 'url' | 'depth'>;
    for await (const origins of rowBatchesOf<Origin>(warehouse, 'SELECT job, url, depth FROM origins')) {
      const wanted = origins.flatMap((origin) => {
        const { round, settings } = jobs.get(origin.job);
        const partition = plan.partitionOfHost(hostOf(origin.url));
        const fingerprints = fingerprintsOf({ ...origin, round, again: again.never }, settings.maxDepth);
        return fingerprints.map((fingerprint): Placed => [partition, fingerprint]);
      });
      const keys = wanted.map(([partition, fingerprint]) => keyOf(plan.familyOf(partition), fingerprint));
      const found = await this.#scratch.getMany(keys);
      yield wanted.filter((_, index) => found[index]);
      await writeBatch(
        this.#scratch,
        keys.map((key) => ({ type: 'del', key })),
      );
    }
    for await (const rows of scanInBatches(this.#scratch, {})) {
      for (let turn = 0; turn < plan.spread; turn++)
        yield rows.map(([key]) => [plan.targetOf(key.readUInt16BE(), turn), key.readBigInt64BE(FAMILY_BYTES)]);
    }
  }
}
