import type { JobTable } from '../../jobs/job-table.ts';
import type { Sources } from '../../monitor/sources.ts';
import type { ReviewContext } from '../../topologies/review/curate-here.ts';

/** What the dashboard reads its figures from. */
export interface Crawl extends Sources {
  jobs: JobTable;
  /** Set only if the user has turned reviewing on. Without it the dashboard can change nothing. */
  reviewing?: ReviewContext;
}
