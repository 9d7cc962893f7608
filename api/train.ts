import { resolve } from 'node:path';
import { modelToJson } from '../corpus/scores/linear/model-file.ts';
import { checkExample, type LabelledText, readExamples } from '../corpus/scores/training/example-file.ts';
import { Trainer, type TrainingReport } from '../corpus/scores/training/trainer.ts';
import { UsageError } from '../support/errors.ts';
import { writeWhole } from '../support/write-whole.ts';
import type { Options } from './session.ts';

export type TrainOptions = Options & {
  /** Where the model is written. */
  out: string;
  /** Also learns from the pages that `weir review` accepted and rejected: those of `job`, or else of all jobs. */
  reviews?: boolean;
};

/** Learns a scorer from examples, and from files of them. The same examples give the same model, in any order. */
export async function train(
  examples: (string | LabelledText)[],
  { out, reviews, ...options }: TrainOptions,
): Promise<TrainingReport> {
  if (examples.length === 0 && !reviews) throw new UsageError('give files of examples, or --reviews');
  if (examples.some((source) => typeof source === 'string' && resolve(source) === resolve(out)))
    throw new UsageError(`${out} holds examples, and the model would replace them`);
  const trainer = new Trainer();
  for (const [at, source] of examples.entries()) {
    const found = typeof source === 'string' ? readExamples(source) : [checkExample(source, `example ${at + 1}`)];
    for await (const example of found) trainer.add(example);
  }
  if (reviews) {
    const { reviewedPages } = await import('./reviewed-pages.ts');
    for (const page of await reviewedPages(options)) trainer.add(page);
  }
  const { model, report } = trainer.train();
  await writeWhole(out, modelToJson(model));
  return report;
}
