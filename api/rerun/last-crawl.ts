/**
 * `allowNet`, `out` and `warc` belong to a process, and yet whoever resumes a job expects them to hold. So a job's record notes
 * them. They are taken up again only in the data folder that they were given for: whoever can publish a job on Kafka,
 * or hand over a backup, must not be able to open the address guard or have a file written.
 */
import { relative, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { chooseBackends } from '../../backends/environment.ts';
import { isRemote } from '../../corpus/export/destinations/s3-place.ts';
import { withUnapplied } from '../../jobs/changes.ts';
import type { JobRecord, LastCrawl } from '../../schemas/records/job.ts';
import { stateOfFile } from '../../support/file-state.ts';
import type { Session } from '../session.ts';
import { statesOfFilterFiles, stepPathsOf, withChangedFiles } from './filter-files.ts';

export const folderOf = ({ settings, env }: Session): string =>
  chooseBackends(env).kafka ? '' : resolve(settings.worker.data);

export const isOfThisFolder = (session: Session, { folder }: LastCrawl): boolean =>
  folder !== '' && folder === folderOf(session);

/** The path as the user would type it here. */
export function typedPath(path: string): string {
  const near = isRemote(path) ? path : relative('.', path);
  return near.startsWith('..') ? path : near;
}

const fullPath = (path: string): string => (isRemote(path) ? path : resolve(path));

/** The note of a file that the job has just written. Of an object on S3, only that fact is kept. */
export const noteOfFile = (path: string): Pick<LastCrawl, 'out' | 'out_state'> => ({
  out: fullPath(path),
  out_state: isRemote(path) ? 'written' : stateOfFile(path),
});

/** The state in which the job left this file, or '' if it has not written it. */
const notedState = (note: LastCrawl | null, path: string): string =>
  note?.out === fullPath(path) ? note.out_state : '';

export const isAsJobLeftIt = (note: LastCrawl | null, path: string): boolean =>
  notedState(note, path) === noteOfFile(path).out_state;

const NO_NOTE: LastCrawl = { folder: '', allow_net: [], out: '', out_state: '', warc: '', steps: [], files: {} };

/** What to note of a command that is starting, on top of `last`. Null if there is nothing to note. */
function noteOfCommand(session: Session, record: JobRecord, last: LastCrawl | null): LastCrawl | null {
  const { worker } = session.settings;
  const { allowNet, out, warc } = worker;
  const kept = last && isOfThisFolder(session, last) ? last : NO_NOTE;
  const steps = stepPathsOf(worker);
  const note = {
    ...kept,
    ...(allowNet.length > 0 && { allow_net: allowNet }),
    ...(out && { out: fullPath(out), out_state: notedState(last ?? record.last_crawl, out) }),
    ...(warc && { warc: resolve(warc) }),
    ...(steps.length > 0 && { steps }),
    files: { ...(kept.files.steps && { steps: kept.files.steps }), ...statesOfFilterFiles(record, worker) },
  };
  return isDeepStrictEqual(note, NO_NOTE) ? null : { ...note, folder: folderOf(session) };
}

/** The job with a note of this command. A filter whose file has changed since the last note is marked as unapplied. */
export function withNoteOfCommand(
  session: Session,
  record: JobRecord,
  { last = record.last_crawl, hasPages }: { last?: LastCrawl | null; hasPages: boolean },
): JobRecord {
  const last_crawl = noteOfCommand(session, record, last);
  const earlier = record.last_crawl ?? { ...NO_NOTE, folder: folderOf(session) };
  const changed =
    hasPages && isOfThisFolder(session, earlier) ? withChangedFiles(earlier.files, last_crawl?.files ?? {}) : [];
  return withUnapplied({ ...record, last_crawl }, changed);
}

/** The session, with the ranges and the archive of the job's last crawl where the command names none. */
export function withNotedSettings(session: Session, note?: LastCrawl | null): Session {
  if (!note) return session;
  const { settings } = session;
  const worker = { ...settings.worker, allowNet: note.allow_net, warc: note.warc || undefined };
  return { ...session, settings: { ...settings, worker } };
}

/** The steps of the job's last crawl, if this command has none. */
export const stepsLeftOut = ({ settings }: Session, { last_crawl }: JobRecord): string[] =>
  settings.worker.steps.length === 0 ? (last_crawl?.steps ?? []) : [];
