import { checkExclusions } from '../corpus/exclusions/exclusions.ts';
import { checkModels } from '../corpus/scores/scorers.ts';
import { Job } from '../jobs/job.ts';
import { JobTable } from '../jobs/job-table.ts';
import { readProgress } from '../runtime/progress.ts';
import type { JobRecord } from '../schemas/records/job.ts';
import { DEFAULT_JOB } from '../schemas/settings/settings.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import { graph } from '../topologies/graph.ts';
import type { Session } from './session.ts';

/** By name. */
export const storedJobs = async ({ records }: Session): Promise<Map<string, JobRecord>> =>
  new Map((await records.readTable(topics.jobs)).map((job) => [job.name, job]));

export const storedJob = async (session: Session, name: string): Promise<JobRecord | undefined> =>
  (await storedJobs(session)).get(name);

async function knownJobs({ records, backends, log }: Session): Promise<JobRecord[]> {
  const table = new JobTable(records, { log });
  await table.refresh();
  const { jobs } = await readProgress(graph, { records, frontier: backends.frontier, jobs: table }, { workOnly: true });
  return jobs.map(({ job }) => table.recordOf(job));
}

/** A job that only seed records have named has no row. It runs under the default job's settings, if those are stored. */
export async function storedOrInheritingJob(session: Session, name: string): Promise<JobRecord | undefined> {
  const stored = await storedJobs(session);
  if (stored.has(name) || !stored.has(DEFAULT_JOB)) return stored.get(name);
  return (await knownJobs(session)).find((job) => job.name === name);
}

/** The record of a job that has been published or seeded. Throws for any other name. */
export async function existingJob(session: Session, name: string): Promise<JobRecord> {
  const jobs = await knownJobs(session);
  const found = jobs.find((job) => job.name === name);
  if (found) return found;
  const names = jobs.map((job) => job.name).join(', ');
  throw new UsageError(`there is no job "${name}"${names && `: expected ${names}`}`);
}

/** Workers keep the latest record, so its time must grow even if this machine's clock is behind. */
export async function publishJob({ records }: Session, record: JobRecord): Promise<JobRecord> {
  const published = { ...record, updated_at: Math.max(Date.now(), record.updated_at + 1) };
  await records.publish([write(topics.jobs, published)]);
  return published;
}

/** Throws unless the record's settings can be used, the models and files that they name included. */
export async function checkJob(record: JobRecord): Promise<void> {
  const { settings } = new Job(record);
  await checkModels(settings);
  await checkExclusions(settings);
}

/** Proxies are not stored with a job, so a worker that was started without them must know not to go direct. */
export const poolGuardOf = ({ settings }: Session) => settings.worker.proxies.length > 0 && { poolRequired: true };

/** Names a command in a job's history. */
export const sourceOf = (command: string, { settings: { file } }: Session): string =>
  `weir ${command}${file ? ` with ${file}` : ''}`;
