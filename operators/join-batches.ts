import { map, type Observable, type OperatorFunction, pipe } from 'rxjs';
import { batch } from './batch.ts';
import type { Batch } from './map-batch.ts';

/** The partition of a batch that was joined from several. */
const MIXED = -1;

/** One batch of `values` that answers for all of `batches`. */
export const joined = <Value>(batches: Batch<unknown>[], partition: number, values: Value[]): Batch<Value> => ({
  partition,
  values,
  hasMore: batches.some(({ hasMore }) => hasMore),
  receipt: () => batches.forEach(({ receipt }) => void receipt()),
  abandon: () => batches.forEach(({ abandon }) => void abandon()),
});

/** Joins batches of any partitions into one, when they hold enough values or the first has waited long enough. */
export const joinBatches = <Value>(limits: {
  maxWaitMs: number;
  maxValues: number;
  release$?: Observable<unknown>;
}): OperatorFunction<Batch<Value>, Batch<Value>> =>
  pipe(
    batch<Batch<Value>>({ ...limits, maxWeight: limits.maxValues, weigh: ({ values }) => values.length }),
    map((batches) => {
      const values = batches.flatMap((each) => each.values);
      return joined(batches, MIXED, values);
    }),
  );

/** Kafka gives a batch for each partition at once. For a step whose cost is mostly by the batch, this joins them. */
export const joinPartitions = <Value>(maxValues: number): OperatorFunction<Batch<Value>, Batch<Value>> =>
  joinBatches({ maxWaitMs: 0, maxValues });
