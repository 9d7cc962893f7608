import type { Frontier } from '../backends/frontier.ts';
import { counters } from '../schemas/counters.ts';
import { WeirError } from '../support/errors.ts';

/** Half a restore would look like a crawl, and lose pages. */
export async function refuseUnfinishedRestore(frontier: Frontier): Promise<void> {
  if (!(await frontier.counters(0))[counters.restoring]) return;
  throw new WeirError(
    'weir restore has not finished here. If it was cut off, restore again into a new --data folder or WEIR_NAMESPACE.',
  );
}
