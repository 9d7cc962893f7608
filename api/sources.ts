import { JobTable } from '../jobs/job-table.ts';
import type { Sources } from '../monitor/sources.ts';
import { copyOf } from '../schemas/settings/live.ts';
import type { Session } from './session.ts';

/** What reports read from. Jobs and live settings are as of the last `jobs.refresh()`. */
export function sourcesOf({ backends, records, settings: { worker }, log }: Session): Sources & { jobs: JobTable } {
  const jobs = new JobTable(records, { log });
  const settings = copyOf(worker);
  jobs.steering.steer(settings);
  const { warehouse, frontier, mayHaveWorker } = backends;
  return { warehouse, frontier, mayHaveWorker, records, jobs, settings };
}
