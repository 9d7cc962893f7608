import type { Warehouse } from '../../backends/warehouse.ts';
import { counted } from '../../support/format.ts';
import { querySelecting, type Selection, SPILLING } from './snapshot.ts';

const MAX_NAMED_JOBS = 5;

/** Each job drops only its own duplicates. This says so in words, if the selected documents show it. */
export async function sharedTextsWarning(warehouse: Warehouse, selection: Selection): Promise<string | undefined> {
  if (selection.table !== 'corpus' || selection.job) return undefined;
  const [all] = await warehouse.select<{ jobs: number }>('SELECT uniqExact(job) AS jobs FROM corpus_rows');
  if ((all?.jobs ?? 0) < 2) return undefined;
  const { from, parameters } = await querySelecting(warehouse, selection);
  const [shared] = await warehouse.select<{ texts: number; names: string[] }>(
    `SELECT count() AS texts, arraySort(groupUniqArrayArray(${MAX_NAMED_JOBS})(holders)) AS names FROM (
       SELECT groupUniqArray(toString(job)) AS holders ${from} GROUP BY content_hash HAVING length(holders) > 1
     ) SETTINGS ${SPILLING}`,
    parameters,
  );
  if (!shared?.texts) return undefined;
  return `The jobs ${shared.names.join(', ')} share ${counted(shared.texts, 'text')}, which the export has more than once. Export one job with --job, or let a job skip another's texts with the setting skip.jobs and weir recurate.`;
}
