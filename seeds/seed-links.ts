import type { JobBook } from '../jobs/job.ts';
import { again } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Seed } from '../schemas/records/seed.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { WeirError } from '../support/errors.ts';
import { maskCredentials } from '../support/plain-text.ts';
import { checkSeed } from './parse-seed.ts';

/** A seed's link, and for a scheduled job a second one that waits for the next round. Throws for a bad seed. */
export function linksOfSeed(seed: Seed, id: string, jobs: JobBook, now: number): Link[] {
  const { url: given, bare, job = DEFAULT_JOB, priority = 0, metadata, refetch } = checkSeed(seed);
  const { round, record, settings } = jobs.get(job);
  const url = jobs.get(job).urlOf(given);
  if (record.removed) throw new WeirError(`job ${job} has been removed: weir seed starts it again`);
  const link: Link = {
    job,
    url,
    kind: 'page',
    seed: url,
    parent: null,
    anchor: '',
    depth: 0,
    hops: 0,
    bare,
    priority,
    metadata,
    round,
    again: refetch ? again.refetch(id) : again.never,
    found_at: now,
    modified_at: null,
    visit: null,
    seed_ref: { id, url: maskCredentials(seed.url).toWellFormed() },
  };
  return settings.schedule
    ? [link, { ...link, round: record.round, again: again.standingSeed, seed_ref: null }]
    : [link];
}
