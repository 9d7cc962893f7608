/** What a change of settings means for the pages that a job has stored. */
import type { JobRecord } from '../schemas/records/job.ts';

/** Stands among a job's unapplied settings for a seed on a new site, since links to that site are in scope from then on. */
export const NEW_SITE = 'seeds';

/** Stands among them while `--fresh` is at work, followed by the round from which the job's stored seeds count. */
export const STARTING_OVER = 'fresh since ';

/** That round, if a `--fresh` has begun and has not finished. */
export const unfinishedFresh = ({ unapplied }: Pick<JobRecord, 'unapplied'>): string | undefined =>
  unapplied.find((name) => name.startsWith(STARTING_OVER))?.slice(STARTING_OVER.length);

/** These decide which pages the seeds lead to. The stored links show what a change to one adds or rules out. */
const REACH = ['scope', 'include', 'exclude', 'maxDepth', 'sitemaps', NEW_SITE];
/** These judge a page by its text, which is stored. */
const FILTERS = [
  'filter',
  'languages',
  'block',
  'mask',
  'quality',
  'scores',
  'tokenizer',
  'skip',
  'benchmarks',
  'steps',
  'blockFiles',
];
/** These work on a page's markup or on the request for it, so a change holds only for later fetches. */
const READING = [
  'items',
  'follow',
  'purpose',
  'maxAge',
  'render',
  'itemsDespiteNoindex',
  'cookies',
  'signIn',
  'headers',
  'userAgent',
  'limits',
];

const isAmong = (sections: string[]) => (setting: string) => sections.includes(setting.split('.')[0] ?? '');

export const decidesReach = isAmong(REACH);
export const isFilter = isAmong(FILTERS);
export const needsFetching = isAmong(READING);

/** The settings that have changed, and that the job's stored pages do not follow yet. */
export const changedSettings = ({ unapplied }: Pick<JobRecord, 'unapplied'>): string[] =>
  unapplied.filter((name) => name !== NEW_SITE && !name.startsWith(STARTING_OVER));

export const NOTHING_TO_APPLY = {
  unapplied: [],
  reach_changed: false,
  out_of_reach: { round: '', pages: 0 },
} satisfies Partial<JobRecord>;

/** Notes on a job that these settings have changed. */
export const withUnapplied = (record: JobRecord, settings: string[]): JobRecord => ({
  ...record,
  unapplied: [...new Set([...record.unapplied, ...settings.filter((name) => decidesReach(name) || isFilter(name))])],
  reach_changed: record.reach_changed || settings.some((name) => decidesReach(name) && name !== NEW_SITE),
});
