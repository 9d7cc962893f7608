/** The commands that Weir names in its advice. Each can be pasted, and works on the same data as the one that ran. */
import type { JobRecord } from '../../schemas/records/job.ts';
import { DEFAULT_JOB } from '../../schemas/settings/settings.ts';
import { shellWord } from '../../support/shell-word.ts';
import type { Session } from '../session.ts';
import { typedPath } from './last-crawl.ts';

export type Place = Pick<Session, 'settings'>;

/** `words` follow `weir`, and hold their own quotes. */
export function commandFor({ settings }: Place, words: string, job = DEFAULT_JOB): string {
  const { data } = settings.worker;
  const flags = [job !== DEFAULT_JOB && `--job ${job}`, data !== './weir-data' && `--data ${shellWord(data)}`];
  return ['weir', words, ...flags.filter(Boolean)].join(' ');
}

/** It always names the job, since an export with none takes all jobs. */
export const exportCommand = (place: Place, job: string, file: string, more = ''): string =>
  commandFor(place, `export ${shellWord(file)} --job ${job}${more && ` ${more}`}`);

export const refetchCommand = (place: Place, job: string): string =>
  `${commandFor(place, `jobs run ${job}`)} && ${commandFor(place, 'crawl', job)}`;

export const stepFlags = (paths: string[]): string =>
  paths.map((path) => `--steps ${shellWord(typedPath(path))}`).join(' ');

/** It has the steps and block files of the job's crawl, without which it would bring back the pages that those dropped. */
export function recurateCommand(place: Place, { name, last_crawl }: JobRecord, out?: string): string {
  const { file } = place.settings;
  const words = [
    'recurate',
    last_crawl?.files.blockFiles && file && `--config ${shellWord(file)}`,
    stepFlags(last_crawl?.steps ?? []),
    out && `--out ${shellWord(out)}`,
  ];
  return commandFor(place, words.filter(Boolean).join(' '), name);
}
