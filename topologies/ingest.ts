import { map } from 'rxjs';
import { tapBatch } from '../operators/map-batch.ts';
import type { StageContext } from '../runtime/context.ts';
import { isFrontierFull } from '../runtime/full-frontier.ts';
import type { Stage } from '../runtime/stage.ts';
import type { Seed } from '../schemas/records/seed.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { answerToBadSeed, seedIdOf } from '../seeds/answers.ts';
import { paceSeeds, SEEDS_A_BATCH } from '../seeds/pace-seeds.ts';
import { linksOfSeed } from '../seeds/seed-links.ts';
import { loopLoadMeter } from '../support/cores.ts';
import { messageOf } from '../support/errors.ts';
import { maskCredentials } from '../support/plain-text.ts';
import { unreadableRecord } from '../urls/reports.ts';

const stage = 'ingest';

function ingestSeed(seed: Seed, id: string, { jobs, log }: StageContext, now: number): Write[] {
  try {
    return linksOfSeed(seed, id, jobs, now).map((link) => write(topics.links, link));
  } catch (error) {
    const [detail, payload] = [messageOf(error), JSON.stringify(seed)];
    log.warn(maskCredentials(`Made a dead letter of the seed ${payload.slice(0, 200)}: ${detail}`), { stage });
    return [
      unreadableRecord({ stage, reason: 'bad-seed', detail, bytes: Buffer.from(payload) }, now),
      answerToBadSeed(seed, id, detail, now),
    ];
  }
}

/** Checks seeds and turns them into links. */
export const ingest: Stage = {
  name: stage,
  reads: [topics.seeds],
  writes: [topics.links, topics.answers],
  takesNewWork: true,
  batchSize: SEEDS_A_BATCH,
  // Decoding a long list far ahead would take the CPU from the sites that are starting.
  readAheadShare: 1 / 64,
  build: (input, context) => ({
    output$: input.from(topics.seeds).pipe(
      paceSeeds(
        () => context.bus.lagOn(topics.links),
        input.stop$,
        () => isFrontierFull(context),
        loopLoadMeter(),
      ),
      // A job is published before its seeds, but on another topic, so its row may not have arrived yet.
      tapBatch(() => context.jobs.refresh()),
      map(({ values, partition, offsets = [], receipt }) => ({
        writes: values.flatMap((seed, index) =>
          ingestSeed(seed, seedIdOf(seed, partition, offsets[index] ?? index), context, Date.now()),
        ),
        receipts: [receipt],
      })),
    ),
  }),
};
