import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { expandSeeds } from '../seeds/expand.ts';
import { inFairOrder } from '../seeds/fair-order.ts';
import { checkSeed, type SeedInput } from '../seeds/parse-seed.ts';
import { readSeeds, type SeedProblem } from '../seeds/read-seeds.ts';
import { UsageError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { unreadableRecord } from '../urls/reports.ts';
import { JobPublisher, type Publication } from './job-publisher.ts';
import { Rerun } from './rerun/rerun.ts';
import { tellOfChanges, tellOfKeptSettings } from './rerun/tell-changes.ts';
import { type Options, type Session, withSession } from './session.ts';

/** A URL, a bare domain, the path of a seed file, `-` for standard input, or one seed with its fields. */
export type SeedSource =
  string | { url: string; job?: string; priority?: number; metadata?: Record<string, unknown>; refetch?: boolean };

export interface Seeding {
  /** Fetches the seeds again, though the job has seen them. */
  refetch?: boolean;
  /** `[1-30]` in a seed's path or query stands for each number of that range. */
  expand?: boolean;
  /** The job's settings that this call leaves out go back to their defaults. Otherwise they stay. */
  reset?: boolean;
}

export type SeedOptions = Options & Seeding & { seeds: SeedSource[] };

export interface SeedCounts {
  published: number;
  /** Lines that hold no usable seed. Each is logged, and kept as a dead letter. */
  rejected: number;
}

const MAX_LOGGED_PROBLEMS = 100;

/** Streams the seeds in batches. Each bad line is logged and given to `onProblem`. Throws if no seed is usable. */
export async function* seedsOf(
  sources: SeedSource[],
  urlColumn: string | undefined,
  log: Log,
  onProblem: (problem: SeedProblem) => void = () => {},
): AsyncIterable<SeedInput[]> {
  let problems = 0;
  const report = (problem: SeedProblem) => {
    const { source, line, text, cause } = problem;
    const place = source === text ? 'the seed' : `${source} line ${line}`;
    if (++problems <= MAX_LOGGED_PROBLEMS) log.warn(`Skipped ${place} "${text}": ${cause}`, { source, line });
    if (problems === MAX_LOGGED_PROBLEMS + 1) log.warn('More seeds are bad. They are all in the table dead_letters.');
    onProblem(problem);
  };
  const objects = sources.filter((source) => typeof source !== 'string').map(checkSeed);
  const texts = sources.filter((source) => typeof source === 'string');
  let found = objects.length > 0;
  if (found) yield objects;
  for await (const batch of readSeeds(texts, { urlColumn, onProblem: report })) {
    found = true;
    yield batch;
  }
  if (!found) throw new UsageError('no usable seed was given');
}

/** Publishes seeds, each after its job. `onBatch` may return false to stop early. */
export async function publishSeeds(
  session: Session,
  { seeds: sources, refetch: refetchesAll, expand }: Seeding & { seeds: SeedSource[] },
  jobs: JobPublisher,
  onBatch: () => boolean | Promise<boolean> = () => true,
): Promise<SeedCounts> {
  const { settings, records, log } = session;
  const counts = { published: 0, rejected: 0 };
  const letters: Write[] = [];
  const keep = ({ source, line, text, cause }: SeedProblem) => {
    counts.rejected++;
    const detail = `${source} line ${line}: ${cause}`;
    letters.push(
      unreadableRecord({ stage: 'ingest', reason: 'bad-seed', detail, bytes: Buffer.from(text) }, Date.now()),
    );
  };

  const batches = inFairOrder(seedsOf(sources, settings.worker.urlColumn, log, keep));
  for await (const batch of expand ? expandSeeds(batches) : batches) {
    const urlsByJob = new Map<string, string[]>();
    const writes = batch.map(
      ({ url, bare, job = settings.jobName, priority = null, metadata, refetch = refetchesAll }) => {
        if (!urlsByJob.get(job)?.push(url)) urlsByJob.set(job, [url]);
        return write(topics.seeds, {
          url: bare ? url.slice('https://'.length) : url,
          job,
          priority,
          metadata,
          refetch: refetch || null,
        });
      },
    );
    for (const [job, urls] of urlsByJob) await jobs.publish(job, urls);
    await records.publish(writes.concat(letters.splice(0)));
    counts.published += batch.length;
    if (!(await onBatch())) break;
  }
  if (letters.length > 0) await records.publish(letters);
  return counts;
}

/** Publishes seeds and their job, for workers to crawl. */
export const seed = ({ seeds, refetch, expand, reset, ...options }: SeedOptions): Promise<SeedCounts> =>
  withSession(options, 'writer', async (session) => {
    const rerun = new Rerun(session, { onlyQueues: true });
    const onFirst = (publication: Publication) => {
      const { before, after } = publication;
      if (before && after.name === session.settings.jobName) {
        tellOfChanges(session, before, after);
        tellOfKeptSettings(session, after);
      }
      return rerun.begin(publication);
    };
    const jobs = new JobPublisher(session, 'seed', { reset, onFirst });
    const sources = seeds.length > 0 ? seeds : session.settings.seeds;
    const counts = await publishSeeds(session, { seeds: sources, refetch, expand }, jobs);
    for (const warning of rerun.warnings()) session.log.warn(warning);
    jobs.warnOfLongJobs();
    return counts;
  });
