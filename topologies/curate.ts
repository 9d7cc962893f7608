import { merge } from 'rxjs';
import type { Version } from '../corpus/curation/version.ts';
import { joinPartitions } from '../operators/join-batches.ts';
import { mapBatch, toWrites } from '../operators/map-batch.ts';
import type { Stage } from '../runtime/stage.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { firstAnswers } from '../seeds/first-answers.ts';
import { curation } from './curate/curation.ts';
import { revisions } from './curate/revisions.ts';

const BATCH_SIZE = 200;

/**
 * Owns every document: it alone keeps, replaces and withdraws them, and drops duplicates and repeats. All of its topics
 * are keyed by document id, so one worker sees all that concerns a document. It also publishes each seed's first answer.
 */
export const curate: Stage = {
  name: 'curate',
  reads: [topics.documents, topics.deletions, topics.rechecks, topics.answers],
  writes: [
    topics.corpus,
    topics.withdrawals,
    topics.verdicts,
    topics.links,
    topics.rechecks,
    topics.answers,
    topics.results,
  ],
  batchSize: BATCH_SIZE,
  async build(input, context) {
    const { screen, decide, writesOf, close } = await curation(context);
    const fetched$ = merge(input.from(topics.documents), input.from(topics.deletions)).pipe(
      joinPartitions<Version>(BATCH_SIZE),
      screen,
    );
    const decided$ = merge(fetched$, revisions(input, context)).pipe(decide, toWrites(writesOf));
    const results$ = input.from(topics.answers).pipe(
      mapBatch((answers) => firstAnswers(answers, context.claims)),
      toWrites((result) => write(topics.results, result)),
    );
    return { output$: merge(decided$, results$), close };
  },
};
