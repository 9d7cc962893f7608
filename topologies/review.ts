import { lastValueFrom, type Observable, of } from 'rxjs';
import type { RecordBus } from '../backends/record-bus.ts';
import type { Warehouse } from '../backends/warehouse.ts';
import { lookUp, RECHECKS_A_QUERY } from '../corpus/curation/rechecks.ts';
import type { Screened } from '../corpus/curation/screen.ts';
import { isDraft, type Version } from '../corpus/curation/version.ts';
import { decide, type ReviewAction, type ReviewChange } from '../corpus/review/decide.ts';
import { type PageKey, readReviewable } from '../corpus/review/reviewable.ts';
import type { JobTable } from '../jobs/job-table.ts';
import type { Batch } from '../operators/map-batch.ts';
import { liveWorkers } from '../runtime/heartbeat.ts';
import type { Recheck } from '../schemas/records/recheck.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { type CurationContext, curation } from './curate/curation.ts';
import { curate } from './curate.ts';
import { STORED_TOPICS } from './sink/stored-topics.ts';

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
async function curateHere(versions: Version[], context: ReviewContext): Promise<void> {
  const { screen, decide, writesOf, close } = await curation(context);
  const rechecks: Recheck[] = [];
  async function settle(screened$: Observable<Batch<Screened>>): Promise<void> {
    const writes = (await lastValueFrom(screened$.pipe(decide))).values.flatMap(writesOf);
    const isRecheck = ({ topic }: Write) => topic === topics.rechecks;
    rechecks.push(...writes.filter(isRecheck).map(({ value }) => value as Recheck));
    await publishAndStore(
      writes.filter((each) => !isRecheck(each)),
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

async function toCurate(versions: Version[], context: ReviewContext): Promise<void> {
  const { records } = context;
  const workers = await liveWorkers(records, Date.now());
  if (!workers.some(({ stages }) => stages.includes(curate.name))) return curateHere(versions, context);
  await records.publish(
    versions.map((version) => (isDraft(version) ? write(topics.documents, version) : write(topics.deletions, version))),
  );
}

/** Takes one decision on some pages, and gives what it did to those that it applies to. Calls must not overlap. */
export async function reviewPages(
  action: ReviewAction,
  keys: PageKey[],
  context: ReviewContext,
): Promise<ReviewChange[]> {
  const { warehouse, jobs } = context;
  await jobs.refresh();
  const pages = await readReviewable(keys, warehouse, jobs);
  const changes = pages.flatMap(
    (page) => decide(page, action, jobs.get(page.verdict.job).settings.keepDropped, Date.now()) ?? [],
  );
  const all = <Kind extends keyof ReviewChange>(kind: Kind) => changes.flatMap((change) => change[kind] ?? []);
  // A command that dies half way loses no text, and finds the same pages when it is run again.
  const storeDecisions = () => warehouse.insert('reviews_rows', all('review'));
  if (action !== 'undo') await storeDecisions();
  if (all('version').length > 0) await toCurate(all('version'), context);
  await warehouse.insert('verdicts_rows', all('verdict'));
  if (action === 'undo') await storeDecisions();
  return changes;
}
