/**
 * `allowNet` and `out` belong to a process, and yet whoever resumes a job expects them to hold. So a job's record notes
 * them. They are taken up again only in the data folder that they were given for: whoever can publish a job on Kafka,
 * or hand over a backup, must not be able to open the address guard or have a file written.
 */
import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { chooseBackends } from '../../backends/environment.ts';
import { isRemote } from '../../corpus/export/destinations/s3-place.ts';
import type { LastCrawl } from '../../schemas/records/job.ts';
import type { Session } from '../session.ts';

export const folderOf = ({ settings, env }: Session): string =>
  chooseBackends(env).kafka ? '' : resolve(settings.worker.data);

export const isOfThisFolder = (session: Session, { folder }: LastCrawl): boolean =>
  folder !== '' && folder === folderOf(session);

/** Empty if there is no such file. */
export function stateOfFile(path: string): string {
  const stats = path && !isRemote(path) && statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}

/** The path as the user would type it here. */
export function typedPath(path: string): string {
  const near = isRemote(path) ? path : relative('.', path);
  return near.startsWith('..') ? path : near;
}

export const noteOfFile = (path: string): Pick<LastCrawl, 'out' | 'out_state'> => ({
  out: isRemote(path) ? path : resolve(path),
  out_state: stateOfFile(path),
});

/** What to note of a crawl that is starting. Null if it has neither setting. */
export function noteOfCrawl(session: Session, last: LastCrawl | null): LastCrawl | null {
  const { allowNet, out } = session.settings.worker;
  const kept = last && isOfThisFolder(session, last) ? last : { allow_net: [], out: '', out_state: '' };
  const note = {
    ...kept,
    ...(allowNet.length > 0 && { allow_net: allowNet }),
    ...(out && noteOfFile(out)),
    folder: folderOf(session),
  };
  return note.out || note.allow_net.length > 0 ? note : null;
}
