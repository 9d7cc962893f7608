import { lastValueFrom, type Observable, of } from 'rxjs';
import type { RecordBus } from '../../backends/record-bus.ts';
import type { Warehouse } from '../../backends/warehouse.ts';
import { lookUp, RECHECKS_A_QUERY } from '../../corpus/curation/rechecks.ts';
import type { Screened } from '../../corpus/curation/screen.ts';
import type { Version } from '../../corpus/curation/version.ts';
import type { JobTable } from '../../jobs/job-table.ts';
import type { Batch } from '../../operators/map-batch.ts';
import type { Recheck } from '../../schemas/records/recheck.ts';
import { type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { type CurationContext, curation } from '../curate/curation.ts';
import { STORED_TOPICS } from '../sink/stored-topics.ts';

export interface ReviewContext extends CurationContext {
  jobs: JobTable;
  records: RecordBus;
  warehouse: Warehouse;
}

async function publishAndStore(writes: Write[], { records, warehouse, jobs }: ReviewContext): Promise<void> {
  await records.publish(writes);
  for (const { topic, table, rowsOf } of STORED_TOPICS) {
    const own = writes.filter((each) => each.topic === topic && each.value !== null);
    await warehouse.insert(
      table,
      own.flatMap(({ value }) => rowsOf(value, jobs.forgetList)),
    );
  }
}

const batchOf = <Value>(values: Value[]) => of({ values, partition: 0, hasMore: false, receipt() {}, abandon() {} });

/** With no worker there, this runs the curate stage's operators, and stores at once what a sink will store again. */
export async function curateHere(versions: Version[], context: ReviewContext): Promise<void> {
  const { screen, decide, writesOf, close } = await curation(context);
  const rechecks: Recheck[] = [];
  async function settle(screened$: Observable<Batch<Screened>>): Promise<void> {
    const writes = (await lastValueFrom(screened$.pipe(decide))).values.flatMap(writesOf);
    const isRecheck = ({ topic }: Write) => topic === topics.rechecks;
    rechecks.push(...writes.filter(isRecheck).map(({ value }) => value as Recheck));
    // A seed has had its answer before its page can be reviewed, and a second would only wait for a worker.
    await publishAndStore(
      writes.filter((each) => !isRecheck(each) && each.topic !== topics.answers),
      context,
    );
  }
  try {
    await settle(batchOf(versions).pipe(screen));
    // A new document may show that others only repeat it. One that is not stored yet is left to the next worker.
    while (rechecks.length > 0) {
      const { found, missing } = await lookUp(rechecks.splice(0, RECHECKS_A_QUERY), context.claims, context.warehouse);
      await context.records.publish(missing.map((recheck) => write(topics.rechecks, recheck)));
      await settle(batchOf(found));
    }
  } finally {
    await close();
  }
}
