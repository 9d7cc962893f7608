import type { Sources } from '../monitor/sources.ts';
import { JobTable } from '../topologies/job-table.ts';
import type { Session } from './session.ts';

/** The jobs in it are as of the last `jobs.refresh()`. */
export function sourcesOf({ backends: { warehouse, frontier }, records, log }: Session): Sources & { jobs: JobTable } {
  return { warehouse, frontier, records, jobs: new JobTable(records, { log }) };
}
