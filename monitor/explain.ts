import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { UsageError } from '../support/errors.ts';
import { type HostStory, hostStory } from './explain/host-story.ts';
import { type UrlStory, urlStory } from './explain/url-story.ts';
import type { Sources } from './sources.ts';
import { readTarget, spellingsOf } from './target.ts';

export type Story = UrlStory | HostStory;

/** Explains a host, or a URL in each job that has met it. If no job has, each says whether it would follow the URL. */
export async function storiesOf(
  sources: Sources,
  text: string,
  job: string | undefined,
  now: number,
): Promise<Story[]> {
  const target = readTarget(text);
  if ('host' in target) return [await hostStory(sources, target.host, now)];

  const known = sources.jobs.names.length > 0 ? sources.jobs.names : [DEFAULT_JOB];
  const stories: UrlStory[] = [];
  for (const name of job ? [job] : known) {
    const asked = sources.jobs.get(name);
    const told = await Promise.all(spellingsOf(target).map((url) => urlStory(sources, asked, asked.urlOf(url), now)));
    // A verdict is found under either scheme, but where a URL was queued and requested only under its own.
    const own = told.find(({ origin, attempts }) => origin || attempts.length > 0);
    stories.push(...(own ? [own] : told.slice(0, 1)));
  }
  const met = stories.filter(({ origin, verdict, attempts }) => origin || verdict || attempts.length > 0);
  if (met.length > 0) return met;
  if (job && !known.includes(job)) throw new UsageError(`there is no job ${job}: expected ${known.join(', ')}`);
  return stories;
}
