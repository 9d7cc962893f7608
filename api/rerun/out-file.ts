/** The file that a crawl writes when it ends, and the cases in which writing it would mislead or destroy. */
import { statSync } from 'node:fs';
import { isRemote } from '../../corpus/export/destinations/s3-place.ts';
import { exportCorpus } from '../../corpus/export/export.ts';
import type { LastCrawl } from '../../schemas/records/job.ts';
import { stateOfFile } from '../../support/file-state.ts';
import { publishJob, storedJob } from '../job-records.ts';
import type { Session } from '../session.ts';
import type { Summary } from '../summary.ts';
import { exportCommand } from './commands.ts';
import { isAsJobLeftIt, isOfThisFolder, noteOfFile, typedPath } from './last-crawl.ts';

export interface OutFacts extends Pick<Summary, 'job' | 'fetched' | 'documents' | 'resumed'> {
  last: LastCrawl | null;
  /** The job has seeds that the command did not give. */
  hasOtherSeeds: boolean;
  /** It has, and none of the command's own has been fetched. */
  hasOnlyOthers: boolean;
  /** It was started over from the command's seeds, which need not be those that the file came from. */
  isReplaced: boolean;
}

/** Why the file of an earlier command is not written again, if it is not. */
function whyNotAgain(session: Session, last: LastCrawl, facts: OutFacts): string | undefined {
  if (!isOfThisFolder(session, last) || isRemote(last.out) || facts.hasOtherSeeds || facts.isReplaced)
    return 'this command has no --out';
  if ([last.out_state, ''].includes(stateOfFile(last.out))) return undefined;
  return last.out_state ? 'it has changed since the last crawl' : 'it holds something that this job did not write';
}

/** An empty corpus may be what a resumed job's new filters ask for, but it must not destroy the work of another. */
async function mustSpare(session: Session, out: string, { job, fetched, resumed }: OutFacts): Promise<boolean> {
  const note = (await storedJob(session, job))?.last_crawl ?? null;
  if (fetched > 0 && resumed && isAsJobLeftIt(note, out)) return false;
  if (!isRemote(out)) return Boolean(statSync(out, { throwIfNoEntry: false })?.size);
  const { mayHoldData } = await import('../../corpus/export/destinations/s3.ts');
  return mayHoldData(out, session.env);
}

/** Writes `out`, or else the file that the job's last crawl wrote. Gives its path, or a warning. */
export async function writeOut(session: Session, facts: OutFacts): Promise<{ out?: string; warning?: string }> {
  const { job, fetched, documents, last } = facts;
  const given = session.settings.worker.out;
  const out = given ?? (last?.out && typedPath(last.out));
  if (!out) return {};
  if (documents === 0 && (given || !isRemote(out)) && (await mustSpare(session, out, facts))) {
    const cause = fetched === 0 ? 'has fetched nothing' : 'has kept no page';
    return { warning: `${out} is left as it was, since job ${job} ${cause}.` };
  }
  const why = given
    ? facts.hasOnlyOthers && "it would hold only the pages of the job's other seeds"
    : last && whyNotAgain(session, last, facts);
  if (why)
    return { warning: `${out} is not written, since ${why}. To write it anyway: ${exportCommand(session, job, out)}` };

  await exportAndNote(session, job, out);
  return { out };
}

/** Writes a job's corpus, and notes the file's state so that a later crawl can tell whether someone has changed it. */
export async function exportAndNote(session: Session, job: string, out: string): Promise<void> {
  await exportCorpus(session.backends.warehouse, out, { job }, session.env);
  const stored = await storedJob(session, job);
  if (stored?.last_crawl)
    await publishJob(session, { ...stored, last_crawl: { ...stored.last_crawl, ...noteOfFile(out) } });
}
