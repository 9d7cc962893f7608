/** The commands that Weir names in its advice. Each can be pasted, and works on the same data as the one that ran. */
import { DEFAULT_JOB } from '../../schemas/settings/settings.ts';
import { shellWord } from '../../support/shell-word.ts';
import type { Session } from '../session.ts';

type Place = Pick<Session, 'settings'>;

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
