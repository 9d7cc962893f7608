import { nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';

/** A step of one URL in one round of a job that has a deadline. */
export const milestone = record('Milestone', {
  id: string,
  job: string,
  round: string,
  url: string,
  step: oneOf<'planned' | 'stored'>(),
  reached_at: timestamp,
  /** Set on `planned`. The earliest in a round is the round's deadline. */
  due_at: nullable(timestamp),
});

export type Milestone = ValueOf<typeof milestone>;
