import type { Lease } from '../backends/frontier.ts';
import { restoreClaims } from '../corpus/restore-claims.ts';
import { restoreCounts, restoreUrls } from '../frontier/rebuild.ts';
import { withLeases } from '../frontier/with-leases.ts';
import type { Job } from '../jobs/job.ts';
import { startWorker } from '../runtime/worker.ts';
import { isCredential } from '../schemas/settings/headers.ts';
import { WeirError } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

export interface RebuiltJob {
  job: string;
  /** URLs that have had their answer, and will not be fetched again. */
  finished: number;
  /** URLs that the next run fetches. */
  queued: number;
  /** Documents whose records and duplicate claims are restored. */
  documents: number;
  /** The job has a schedule or credentials, for which its seeds must be given again. */
  needsSeeds: boolean;
}

const needsSeeds = ({ settings: { schedule, headers, hosts } }: Job): boolean =>
  schedule !== undefined ||
  Object.entries({ ...headers, ...hosts['*']?.headers }).some(([name, value]) => isCredential(name, value));

/** The tables lack what still waits on the topics. */
async function storeWaitingRecords(session: Session): Promise<void> {
  const worker = await startWorker({ ...session, graph, stages: ['sink'] });
  await worker.stop({ drain: true });
}

/** Restores the frontier, the duplicate claims and the documents' records after Redis has lost them. */
export function rebuild(options: Options = {}): Promise<RebuiltJob[]> {
  async function restoreAll(session: Session, leases: Lease[]): Promise<RebuiltJob[]> {
    await storeWaitingRecords(session);
    const { jobs } = sourcesOf(session);
    await jobs.refresh();
    const parts = { ...session.backends, records: session.records, leases };
    // A job that was seeded straight onto the topic has no row in `jobs`.
    const crawled = await parts.warehouse.select<{ job: string }>('SELECT DISTINCT job FROM origins ORDER BY job');
    const rebuilt: RebuiltJob[] = [];
    for (const job of crawled.map((row) => jobs.get(row.job)).filter(({ record }) => !record.removed)) {
      if (job.fault) throw new WeirError(`cannot rebuild job ${job.name}: ${job.fault}`);
      const documents = await restoreClaims(job, parts);
      await restoreCounts(job, parts);
      rebuilt.push({ job: job.name, ...(await restoreUrls(job, parts)), documents, needsSeeds: needsSeeds(job) });
    }
    await session.backends.lossCheck?.accept();
    return rebuilt;
  }

  return withSession(
    options,
    'worker',
    (session) => {
      const { frontier, bus } = session.backends;
      const refusal = 'a worker is still fetching. Stop all workers, then run weir rebuild';
      const terms = { partitions: bus.partitions, ttlMs: session.settings.worker.leaseTime, refusal };
      return withLeases(frontier, terms, (leases) => restoreAll(session, leases));
    },
    { allowsLostFrontier: true },
  );
}
