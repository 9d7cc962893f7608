import type { JobBook } from '../frontier/job.ts';
import { checkSeed } from '../frontier/seeds/parse-seed.ts';
import type { Link } from '../schemas/records/link.ts';
import type { Seed } from '../schemas/records/seed.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { messageOf } from '../support/errors.ts';
import { maskCredentials } from '../support/plain-text.ts';
import type { StageContext } from './context.ts';
import { unreadableRecord } from './reports.ts';
import { eachBatch, type Topology } from './topology.ts';

function linkOf(seed: Seed, jobs: JobBook, now: number): Link {
  const { url, bare, job = DEFAULT_JOB, priority = 0, metadata } = checkSeed(seed);
  const { round } = jobs.get(job).record;
  const origin = { seed: url, parent: null, anchor: '', depth: 0, hops: 0, found_at: now, modified_at: null };
  return { job, url, kind: 'page', bare, priority, metadata, round, again: '', ...origin };
}

/** seeds → links */
export function ingest({ jobs, log }: Pick<StageContext, 'jobs' | 'log'>): Topology {
  function ingestOne(seed: Seed, now: number): Write {
    try {
      return write(topics.links, linkOf(seed, jobs, now));
    } catch (error) {
      const [detail, payload] = [messageOf(error), JSON.stringify(seed)];
      log.warn(maskCredentials(`Made a dead letter of the seed ${payload.slice(0, 200)}: ${detail}`), {
        stage: 'ingest',
      });
      return unreadableRecord({ stage: 'ingest', reason: 'bad-seed', detail, bytes: Buffer.from(payload) }, now);
    }
  }

  return {
    name: 'ingest',
    build: (input) =>
      input.from(topics.seeds).pipe(
        eachBatch(async (seeds) => {
          await jobs.refresh();
          return seeds.map((seed) => ingestOne(seed, Date.now()));
        }),
      ),
  };
}
