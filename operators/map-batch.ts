import { concatMap, defer, map, mergeMap, noop, type OperatorFunction } from 'rxjs';
import type { Write } from '../schemas/topic.ts';

/** Stands for a piece of input. The runner redeems it once all that the input caused is published. */
export type Receipt = () => void;

export interface Batch<Value> {
  partition: number;
  values: Value[];
  /** Where each value lay in its partition. It holds only for a batch as it was read from a topic. */
  offsets?: number[];
  /** The partition already held more when this was read. */
  hasMore: boolean;
  receipt: Receipt;
  /** Handed on in place of the receipt when the partition has been lost. Nothing from here on is committed. */
  abandon: Receipt;
  /** Records how far the reader has come. It is published after the batch's results, and before its receipt. */
  checkpoint?: Write;
}

export interface Output {
  writes: Write[];
  checkpoint?: Write;
  /** The inputs that are finished with once these writes, and all earlier ones, are published. */
  receipts: Receipt[];
}

/** What a step gives for a batch whose partition has moved. The partition's next owner gets the batch again. */
export const ABANDONED = Symbol('abandoned');

type Step<Value, Result> = (values: Value[], partition: number) => Result | Promise<Result>;

/** Turns each batch's values into others, and carries its receipt along. Concurrent batches may overtake each other. */
export const mapBatch = <Value, Result>(
  step: Step<Value, Result[] | typeof ABANDONED>,
  concurrency = 1,
): OperatorFunction<Batch<Value>, Batch<Result>> =>
  mergeMap(async (batch) => {
    const values = await step(batch.values, batch.partition);
    return values === ABANDONED ? { ...batch, values: [], receipt: batch.abandon } : { ...batch, values };
  }, concurrency);

/** As `mapBatch`, but the batches come out in the order that they went in. */
export const mapBatchInOrder =
  <Value, Result>(step: Step<Value, Result[]>, concurrency: number): OperatorFunction<Batch<Value>, Batch<Result>> =>
  (source) =>
    defer(() => {
      let last: Promise<unknown> = Promise.resolve();
      return source.pipe(
        mergeMap((batch) => {
          const mapped = Promise.all([step(batch.values, batch.partition), last]);
          // Without its value, or each batch would hold on to all those before it.
          last = mapped.then(noop, noop);
          return mapped.then(([values]) => ({ ...batch, values }));
        }, concurrency),
      );
    });

/** Runs a side effect for each batch in turn, such as an insert. The batch goes on when that has ended. */
export const tapBatch = <Value>(effect: Step<Value, unknown>): OperatorFunction<Batch<Value>, Batch<Value>> =>
  concatMap(async (batch) => {
    await effect(batch.values, batch.partition);
    return batch;
  });

/** Ends a dataflow: each value gives some writes, and the batch is finished with once they are published. */
export const toWrites = <Value>(
  writesOf: (value: Value) => Write | Write[] = () => [],
): OperatorFunction<Batch<Value>, Output> =>
  map(({ values, checkpoint, receipt }) => ({
    writes: values.flatMap((value) => writesOf(value)),
    checkpoint,
    receipts: [receipt],
  }));
