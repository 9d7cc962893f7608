import {
  BehaviorSubject,
  concatMap,
  lastValueFrom,
  merge,
  mergeMap,
  type Observable,
  Subject,
  takeUntil,
  tap,
} from 'rxjs';
import type { Consumer, Delivery } from '../../backends/bus.ts';
import type { RecordBus } from '../../backends/record-bus.ts';
import { MAX_INPUT_BYTES } from '../../control/budget.ts';
import { batch } from '../../operators/batch.ts';
import type { Output } from '../../operators/map-batch.ts';
import type { Topic } from '../../schemas/topic.ts';
import type { StageContext } from '../context.ts';
import type { Stage, Topology } from '../stage.ts';
import type { Tables } from '../tables.ts';
import { CommitLog } from './commit-log.ts';
import { decodeDelivery } from './decode-delivery.ts';
import { Publisher } from './publisher.ts';
import { StageInput } from './stage-input.ts';

const DEFAULT_BATCH_SIZE = 2000;
/** A fetch from Kafka names every partition, so it costs much the same for one record as for a hundred. */
const FETCH_LINGER_MS = 40;
/** A publish costs much the same for one record as for a hundred, so the busier a stage is, the longer it gathers them. */
export const lingerMs = (lastOutputs: number): number => Math.min(60, Math.max(10, 8 * (lastOutputs - 1)));

const NO_CONSUMER: Consumer = { pause() {}, resume() {}, close: async () => {} };

export interface Delivered {
  topic: Topic<unknown>;
  values: unknown[];
}

export interface RunningStage extends Pick<Topology, 'load'> {
  stage: Stage;
  /** What the stage is given, for alerts. */
  delivered$: Observable<Delivered>;
  /** Settles when the stage has stopped, and rejects if it failed. */
  done: Promise<void>;
  /** Resolves earlier than `done`, as soon as the stage has nothing more to publish. */
  flushed: Promise<void>;
  /** Asks the stage to finish what it holds now, without waiting for a batch to fill or a window to close. */
  drain(): void;
  /** Takes no more input, finishes what it holds, and commits. */
  stop(): Promise<void>;
}

export interface Wiring {
  records: RecordBus;
  tables: Tables;
  /** This worker's share of the partitions, against the other workers' weights. */
  weight$?: BehaviorSubject<number>;
  /** The consumer is paused while more than this is unfinished. */
  inputBytes?: number;
}

/**
 * Connects a stage to the bus. It alone commits, and only what has been published or stored. RxJS has no
 * back-pressure, so it also pauses the consumer while too many bytes are unfinished.
 */
export async function runStage(
  stage: Stage,
  context: StageContext,
  { records, tables, weight$ = new BehaviorSubject(1), inputBytes = MAX_INPUT_BYTES }: Wiring,
): Promise<RunningStage> {
  const { name, reads, batchSize = DEFAULT_BATCH_SIZE, readAheadShare = 1 } = stage;
  const input = await StageInput.open(stage, tables);
  const topology = await stage.build(input, context);
  const publisher = new Publisher(stage, records, context.log);
  const delivery$ = new Subject<() => Promise<Output>>();
  const delivered$ = new Subject<Delivered>();
  let stopping = false;
  let paused = false;

  const commits = new CommitLog(() => {
    const full = stopping || commits.openBytes > inputBytes * readAheadShare;
    if (full === paused) return;
    paused = full;
    void consuming.then((consumer) => (full ? consumer.pause() : consumer.resume()));
  });

  function accept(delivery: Delivery): () => Promise<Output> {
    const { partition, hasMore } = delivery;
    const topic = reads.find((read) => read.name === delivery.topic);
    if (!topic) throw new Error(`${name} does not read ${delivery.topic}`);
    const issueReceipt = commits.open(delivery);
    const ownReceipt = issueReceipt().receipt;
    return async () => {
      const { values, offsets, malformed } = await decodeDelivery(records, topic, delivery);
      delivered$.next({ topic, values });
      for (let start = 0; start < values.length; start += batchSize) {
        const part = {
          values: values.slice(start, start + batchSize),
          offsets: offsets.slice(start, start + batchSize),
        };
        input.send(topic, { partition, hasMore, ...part, ...issueReceipt() });
      }
      if (paused) input.full$.next();
      const writes = malformed.map(({ bytes, cause }) =>
        publisher.deadLetter('malformed-record', `on ${topic.name}: ${cause}`, bytes),
      );
      return { writes, receipts: [ownReceipt] };
    };
  }

  const decoded$ = delivery$.pipe(
    concatMap((decode) => decode()),
    tap({ complete: () => input.end() }),
  );
  const published$ = merge(topology.output$, decoded$).pipe(
    batch({ maxWaitMs: lingerMs }),
    mergeMap((outputs) => publisher.publish(outputs)),
  );
  const flow = lastValueFrom(published$, { defaultValue: undefined });

  const consuming =
    reads.length === 0
      ? Promise.resolve(NO_CONSUMER)
      : records.bus.consume({
          group: name,
          topics: reads.map((topic) => topic.name),
          weight: weight$.value,
          lingerMs: stage.lingerMs ?? FETCH_LINGER_MS,
          onDelivery: (delivery) => stopping || delivery$.next(accept(delivery)),
          onAssignment(partitions) {
            commits.keepOnly(partitions);
            input.assign(partitions);
          },
          onFailure: (error) => delivery$.error(error),
        });

  const done = flow.finally(async () => {
    stopping = true;
    await topology.close?.();
    await (await consuming).close();
  });
  // The caller sees a failure through `done`, but only gets it once the consumer is up.
  done.catch(() => {});
  consuming.catch((error) => delivery$.error(error));
  const consumer = await consuming;
  weight$.pipe(takeUntil(input.stop$)).subscribe((weight) => consumer.reweigh?.(weight));

  return {
    stage,
    delivered$,
    load: topology.load,
    drain: () => input.drain$.next(),
    done,
    flushed: flow.catch(() => {}),
    stop() {
      stopping = true;
      consumer.pause();
      input.stop$.next();
      delivery$.complete();
      return done;
    },
  };
}
