import type { Frontier } from '../backends/frontier.ts';
import type { RecordBus } from '../backends/record-bus.ts';
import type { Warehouse } from '../backends/warehouse.ts';
import type { JobBook } from '../jobs/job.ts';
import type { WorkerSettings } from '../schemas/settings/worker.ts';

/** Where the facts about a crawl are read from. */
export interface Sources {
  warehouse: Warehouse;
  frontier: Frontier;
  records: RecordBus;
  settings: WorkerSettings;
  jobs: JobBook & { names: string[] };
  /** False if no worker can be running, whatever the last heartbeats say. */
  mayHaveWorker?(): Promise<boolean>;
}
