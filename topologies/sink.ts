import { merge } from 'rxjs';
import { joinBatches } from '../operators/join-batches.ts';
import { mapBatch, toWrites } from '../operators/map-batch.ts';
import type { Stage } from '../runtime/stage.ts';
import { topics } from '../schemas/topics.ts';
import { store } from './sink/store.ts';
import { STORED_TOPICS } from './sink/stored-topics.ts';

/** ClickHouse makes a part of each insert and must merge them, so few large ones cost far less than many small. */
const LIMITS = { maxWaitMs: 2000, maxValues: 20_000 };

/** Stores everything worth querying in the warehouse. */
export const sink: Stage = {
  name: 'sink',
  reads: STORED_TOPICS.map(({ topic }) => topic),
  writes: [topics.deletions],
  lingerMs: 300,
  build(input, context) {
    const stored = STORED_TOPICS.map((target) =>
      input.from(target.topic).pipe(
        joinBatches({ ...LIMITS, release$: merge(input.drain$, input.full$) }),
        mapBatch((values) => store(values, target, context)),
        toWrites((record) => record),
      ),
    );
    return { output$: merge(...stored) };
  },
};
