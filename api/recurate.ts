import { checkExportPath } from '../corpus/export/export.ts';
import { readBlockFiles } from '../corpus/filters/lists/block-files.ts';
import { Job } from '../jobs/job.ts';
import { withSettings } from '../jobs/settings-history.ts';
import { overlay } from '../schemas/settings/settings.ts';
import { UsageError } from '../support/errors.ts';
import type { Tally } from '../topologies/recurate/change.ts';
import { countDropped } from '../topologies/recurate/stored-source.ts';
import { storeFetched } from './finish-curation.ts';
import { JobPublisher, type Publication } from './job-publisher.ts';
import { checkJob, existingJob, publishJob } from './job-records.ts';
import { rehearseJudging } from './judge-stored.ts';
import { applyChanges, planFor } from './rerun/apply-changes.ts';
import { withNoteOfCommand } from './rerun/last-crawl.ts';
import { exportAndNote } from './rerun/out-file.ts';
import { gapWarnings, laterChangesWarning, tellOfChanges } from './rerun/tell-changes.ts';
import { type Options, type Session, withSession } from './session.ts';
import { countCorpus } from './summary.ts';

export type RecurateOptions = Options & {
  /** Says what would change, and changes nothing: neither the corpus nor the job's settings. */
  dryRun?: boolean;
  /** Stops cleanly. Running it again does the rest. */
  signal?: AbortSignal;
};

export interface Recurated extends Tally {
  job: string;
  /** The documents, and the dropped pages that still have their text. */
  judged: number;
  /** Dropped pages that could not be judged, since their text is no longer stored. */
  withoutText: number;
  /** The size of the job's corpus afterwards. */
  documents: number;
  /** Links that a wider scope or depth takes in. They are queued, and the next crawl fetches them. */
  queued: number;
}

type Outcome = Tally & Pick<Recurated, 'queued'>;

async function rehearse(session: Session, given: Job, signal?: AbortSignal): Promise<Outcome> {
  const { job, plan } = await planFor(session, given);
  const tally = await rehearseJudging(session, job, { outside: plan?.outside, signal });
  return { ...tally, queued: plan?.missing.length ?? 0 };
}

async function apply(session: Session, { name }: Job, signal?: AbortSignal): Promise<Outcome> {
  const onFirst = async ({ before, after }: Publication) => {
    if (before) tellOfChanges(session, before, after);
    for (const warning of before ? laterChangesWarning(session, before, after) : []) session.log.warn(warning);
    return publishJob(session, withNoteOfCommand(session, after, { hasPages: true }));
  };
  await new JobPublisher(session, 'recurate', { onFirst }).publish(name, []);
  const applied = await applyChanges(session, name, { mayWithdraw: true, judgesAll: true, signal });
  for (const warning of gapWarnings(session, name, { ...applied, withoutText: 0 })) session.log.warn(warning);
  return { ...applied.tally, queued: applied.queued };
}

/** Applies a job's settings, with those that are given, to the pages that it has stored. It fetches nothing. */
export async function recurate({ dryRun = false, signal, ...options }: RecurateOptions = {}): Promise<Recurated> {
  return withSession(options, dryRun ? 'reader' : 'worker', async (session) => {
    const { jobName: name, givenByJob, worker } = session.settings;
    const { warehouse } = session.backends;
    if (worker.out && dryRun) throw new UsageError('a dry run changes nothing, so it has nothing to write to --out');
    if (worker.out) checkExportPath(worker.out, session.env);
    readBlockFiles(worker.blockFiles, (message) => session.log.warn(message));
    const stored = await existingJob(session, name);
    const given = overlay(JSON.parse(stored.settings), givenByJob.get(name));
    const job = new Job(withSettings(stored, given, { source: 'weir recurate', now: Date.now() }));
    await checkJob(job.record);
    // What an interrupted crawl left was filtered by the earlier settings, and must be stored before it can be judged.
    if (!dryRun) await storeFetched(session);

    const [before, { withText, withoutText }] = await Promise.all([
      countCorpus(warehouse, name),
      countDropped(warehouse, name),
    ]);
    const tally = await (dryRun ? rehearse : apply)(session, job, signal);
    const expected = before.documents + tally.restored - tally.withdrawn;
    const documents = dryRun ? expected : (await countCorpus(warehouse, name)).documents;
    if (worker.out && !signal?.aborted) await exportAndNote(session, name, worker.out);
    // Rechecks may have withdrawn more.
    const withdrawn = tally.withdrawn + Math.max(0, expected - documents);
    return { job: name, judged: before.documents + withText, withoutText, documents, ...tally, withdrawn };
  });
}
