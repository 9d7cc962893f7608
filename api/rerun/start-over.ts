import { rowBatchesOf } from '../../backends/row-batches.ts';
import { Curator } from '../../corpus/curation/curator.ts';
import { withdrawalWrites } from '../../corpus/curation/decision-writes.ts';
import { deletionOf } from '../../corpus/curation/deletions.ts';
import { NOTHING_TO_APPLY, STARTING_OVER, unfinishedFresh } from '../../jobs/changes.ts';
import { IS_GIVEN_SEED } from '../../jobs/given-seeds.ts';
import { Job } from '../../jobs/job.ts';
import { withRoots } from '../../jobs/roots.ts';
import { roundAfter } from '../../jobs/rounds.ts';
import type { JobRecord } from '../../schemas/records/job.ts';
import type { Seed } from '../../schemas/records/seed.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { UsageError } from '../../support/errors.ts';
import { verdictOf } from '../../urls/reports.ts';
import { storeFetched } from '../finish-curation.ts';
import { publishJob } from '../job-records.ts';
import type { Session } from '../session.ts';
import { seedsStoredBy } from '../stored-seeds.ts';

/** A duplicate has no document, but it waits for its original's text and would be fetched when that is free. */
const HOLDERS = `
  SELECT id, any(url) AS url, toUnixTimestamp64Milli(max(at)) AS latest, max(is_document) AS isDocument FROM (
    SELECT id, url, fetched_at AS at, 1 AS is_document FROM corpus WHERE job = {job:String}
    UNION ALL SELECT id, url, decided_at, 0 FROM verdicts WHERE job = {job:String} AND verdict LIKE '%duplicate'
  ) GROUP BY id`;
const TABLES_BY_JOB = `
  SELECT table FROM system.columns WHERE database = currentDatabase() AND name = 'job' AND endsWith(table, '_rows')`;

/** Frees the texts that the job's documents hold, and tells the readers of the corpus topic that they are gone. */
async function withdrawAll({ backends, records }: Session, job: string): Promise<void> {
  const curator = await Curator.open(backends.claims);
  type Row = { id: string; url: string; latest: number; isDocument: number };
  for await (const rows of rowBatchesOf<Row>(backends.warehouse, HOLDERS, { job })) {
    const now = Date.now();
    const timeOf = ({ latest }: Row) => Math.max(now, latest + 1);
    const verdictOn = ({ id, url }: Row) => ({ ...verdictOf({ job, url }, { verdict: 'gone' }, now), id });
    await curator.decide(rows.map((row) => deletionOf(verdictOn(row), timeOf(row), true)));
    const documents = rows.filter(({ isDocument }) => isDocument);
    await records.publish(documents.flatMap((row) => withdrawalWrites({ job, id: row.id }, timeOf(row))));
  }
}

async function deleteRows({ backends: { warehouse } }: Session, job: string, keepsSeeds: boolean): Promise<void> {
  for (const { table } of await warehouse.select<{ table: string }>(TABLES_BY_JOB)) {
    const butSeeds = keepsSeeds && table === 'origins_rows' ? `AND NOT (${IS_GIVEN_SEED})` : '';
    await warehouse.render(`DELETE FROM ${table} WHERE job = {job:String} ${butSeeds}`, 'Null', { job });
  }
}

async function allSeedsOf(session: Session, record: JobRecord): Promise<Seed[]> {
  const pages: Seed[][] = [];
  for await (const page of seedsStoredBy(session, record)) pages.push(page);
  if (pages.length === 0)
    throw new UsageError(`job ${record.name} has no stored seeds to start over from: give it some`);
  return pages.flat();
}

/**
 * Starts a job over, without its queues, seen set, counts and documents. Its settings stay. A new round has a seen set
 * of its own, and workers drop what an earlier one left queued. With no `seedUrls`, the job's own seeds are published again.
 * Their rows stay, and the job is marked until the last step, so that an interrupted call can be repeated.
 */
export async function startOver(session: Session, record: JobRecord, seedUrls: string[]): Promise<JobRecord> {
  await storeFetched(session);
  const since = unfinishedFresh(record) ?? record.round;
  const seeds = seedUrls.length > 0 ? [] : await allSeedsOf(session, { ...record, round: since });
  const round = roundAfter(new Job(record).round, Date.now());
  const emptied = {
    ...record,
    ...NOTHING_TO_APPLY,
    unapplied: [STARTING_OVER + since],
    round,
    fresh_round: round,
    roots: [],
    paused: false,
  };
  const published = await publishJob(
    session,
    withRoots(new Job(emptied), [...seedUrls, ...seeds.map(({ url }) => url)]),
  );
  // Other workers may have been fetching until now.
  await storeFetched(session);
  await withdrawAll(session, record.name);
  await deleteRows(session, record.name, seeds.length > 0);
  if (seeds.length > 0) await session.records.publish(seeds.map((seed) => write(topics.seeds, seed)));
  return publishJob(session, { ...published, unapplied: [] });
}
