import { JobTable } from '../jobs/job-table.ts';
import type { Sources } from '../monitor/sources.ts';
import { copyOf } from '../schemas/settings/live.ts';
import type { ReviewContext } from '../topologies/review/curate-here.ts';
import type { Session } from './session.ts';

/** What reports read from. Jobs and live settings are as of the last `jobs.refresh()`. */
export function sourcesOf({ backends, records, settings: { worker }, log }: Session): Sources & { jobs: JobTable } {
  const jobs = new JobTable(records, { log });
  const settings = copyOf(worker);
  jobs.steering.steer(settings);
  const { warehouse, frontier, mayHaveWorker } = backends;
  return { warehouse, frontier, mayHaveWorker, records, jobs, settings };
}

/** What a decision in review reads and changes. Its settings have the user's steps, which an accepted page must meet. */
export const reviewContextOf = ({ backends, records, settings, log }: Session): ReviewContext => ({
  warehouse: backends.warehouse,
  claims: backends.claims,
  records,
  jobs: new JobTable(records, { log }),
  settings: settings.worker,
});
