/**
 * Every published seed gets one outcome. Its link carries `seed_ref` through redirects and retries, and the stage that
 * has the last word on the link writes an answer. After a crash a URL may be fetched twice and fare differently, so a
 * seed can get several answers. The curate stage lets the first stand, and publishes it as the seed's result.
 */
import { hash } from 'node:crypto';
import type { Link } from '../schemas/records/link.ts';
import type { SeedOutcome } from '../schemas/records/result.ts';
import type { Seed } from '../schemas/records/seed.ts';
import type { Verdict } from '../schemas/records/verdict.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { classOf } from '../schemas/verdicts.ts';
import { maskCredentials } from '../support/plain-text.ts';
import { documentId } from '../urls/identity.ts';
import { jobOf, metadataOf } from './parse-seed.ts';

const MAX_BAD_URL_LENGTH = 4096;

export interface Answer {
  outcome: SeedOutcome;
  reason: string;
  detail?: string;
  /** Where redirects ended, if that is not the link's URL. */
  url?: string;
}

/**
 * A seed is known by its place on the topic, so one that is read again is the same seed, and one that is published
 * again is another. Its content counts too, since a restored crawl has a new topic, with the same places.
 */
export const seedIdOf = (seed: Seed, partition: number, offset: number): string =>
  hash('sha256', `${partition} ${offset} ${JSON.stringify(seed)}`).slice(0, 32);

/** Gives nothing for a link that is no published seed. */
export function answerTo(link: Link, answer: Answer, now: number): Write[] {
  if (!link.seed_ref) return [];
  const { job, metadata, seed_ref } = link;
  const { outcome, reason, detail = '', url: final_url = link.url } = answer;
  const document_id = reason === 'kept' ? documentId(job, final_url) : null;
  const { id, url } = seed_ref;
  const decided_at = new Date(now).toISOString();
  return [
    write(topics.answers, { id, url, job, metadata, outcome, reason, detail, final_url, document_id, decided_at }),
  ];
}

/** The answer that a verdict stands for. */
export function answerBy({ verdict, detail, url }: Pick<Verdict, 'verdict' | 'detail' | 'url'>): Answer {
  const verdictClass = classOf(verdict);
  const outcome = verdictClass === 'kept' || verdictClass === 'failed' ? verdictClass : 'dropped';
  return { outcome, reason: verdict, detail, url };
}

/** Anyone may write a seed, so its fields may be of any type. What can be read of them is given back. */
export const answerToBadSeed = (seed: Seed, id: string, detail: string, now: number): Write =>
  write(topics.answers, {
    id,
    url: typeof seed.url === 'string' ? maskCredentials(seed.url).slice(0, MAX_BAD_URL_LENGTH).toWellFormed() : '',
    job: seed.job ? (jobOf(seed.job) ?? '') : DEFAULT_JOB,
    metadata: metadataOf(seed),
    outcome: 'failed',
    reason: 'bad-seed',
    detail,
    final_url: '',
    document_id: null,
    decided_at: new Date(now).toISOString(),
  });
