import { resolve } from 'node:path';
import pRetry from 'p-retry';
import { CursorLostError } from '../backends/folder/rpc.ts';
import { type Backup, withBackup, writeBackup } from '../backup/backup-file.ts';
import { refuseNewerBackup, refuseUsedTarget, WORKER_RUNS } from '../backup/checks.ts';
import { dump } from '../backup/dump.ts';
import { load } from '../backup/load.ts';
import { type Stores, savedTopics } from '../backup/stores.ts';
import { refuseUnfinishedRestore } from '../backup/unfinished.ts';
import { withLeases } from '../frontier/with-leases.ts';
import { UsageError } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import { type Options, type Session, withSession } from './session.ts';

/** What a backup holds. */
export interface BackupSummary {
  /** When it was begun, in ISO 8601. */
  createdAt: string;
  /** The size of the file. */
  bytes: number;
  /** URLs in the queues, with retries and repeat visits. */
  queued: number;
  /** Fingerprints in the seen set. */
  seen: number;
  /** Rows of the tables. */
  rows: number;
  /** Documents' records, and their claims on texts and passages. */
  claims: number;
  /** Records that wait on topics, and those of jobs, rates and the other compacted topics. */
  records: number;
}

export type BackupOptions = Options & {
  /** Ends the backup, and leaves no file. */
  signal?: AbortSignal;
};

export type RestoreOptions = Options & {
  /** Only verifies the file, and opens no back end. */
  dryRun?: boolean;
};

/** A crawl that starts or ends takes the data folder from its holder, and the backup then starts over. */
const RETRIES = 3;

const storesOf = ({ backends, records, log }: Session): Stores => ({ ...backends, records, log });

function summaryOf({ header, bytes, end: { queued, seen, rows, claims, records } }: Backup): BackupSummary {
  return { createdAt: new Date(header.created_at).toISOString(), bytes, queued, seen, rows, claims, records };
}

/** Saves the whole state to one file, and reads that back to verify it. Workers may go on meanwhile. */
export async function backup(file: string, { signal, ...options }: BackupOptions = {}): Promise<BackupSummary> {
  if (file === '-') throw new UsageError('a backup needs a file, since it is read back to verify it');
  await withSession(options, 'reader', async (session) => {
    const { frontier, lossCheck } = session.backends;
    const logs = savedTopics('log').map((topic) => ({ name: topic.name, readers: graph.readersOf(topic) }));
    async function* blocks() {
      await refuseUnfinishedRestore(frontier);
      await lossCheck?.verify();
      for await (const block of dump(storesOf(session), logs)) {
        signal?.throwIfAborted();
        yield block;
      }
      // A backup of a Redis that has lost data must not replace a sound one.
      await lossCheck?.verify();
    }
    await pRetry(() => writeBackup(file, blocks()), {
      retries: RETRIES,
      shouldRetry: ({ error }) => error instanceof CursorLostError,
    });
  });
  return withBackup(file, async (written) => summaryOf(written));
}

/** Puts a backup into back ends that are empty. A file that is cut or damaged is refused before any is opened. */
export function restore(file: string, { dryRun, ...options }: RestoreOptions = {}): Promise<BackupSummary> {
  async function fill(session: Session, saved: Backup): Promise<void> {
    const { frontier, bus, embedded, namespace } = session.backends;
    const { data, leaseTime } = session.settings.worker;
    const place = `the namespace "${namespace}"${embedded ? ` with the data folder ${resolve(data)}` : ''}`;
    await refuseUsedTarget(storesOf(session), place);
    const terms = { partitions: bus.partitions, ttlMs: leaseTime, refusal: WORKER_RUNS };
    await withLeases(frontier, terms, (leases) => load(saved, storesOf(session), leases));
  }

  return withBackup(file, async (saved) => {
    refuseNewerBackup(file, saved.header);
    if (!dryRun) await withSession(options, 'worker', (session) => fill(session, saved));
    return summaryOf(saved);
  });
}
