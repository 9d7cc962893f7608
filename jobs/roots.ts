import type { JobRecord } from '../schemas/records/job.ts';
import type { Job } from './job.ts';

/** Beyond this many sites, each seed's links are followed on its own site only. It keeps a job's record small. */
const MAX_ROOTS = 5000;

/** The job's record, with the scope roots of these seeds added. */
export function withRoots(job: Job, seedUrls: string[]): JobRecord {
  const roots = new Set(job.record.roots);
  for (const url of seedUrls) if (roots.size < MAX_ROOTS) roots.add(job.rootOf(url));
  return { ...job.record, roots: [...roots] };
}
