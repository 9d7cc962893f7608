import { map, nullable, oneOf, record, string, type ValueOf } from '../avro.ts';

export type SeedOutcome = 'kept' | 'dropped' | 'failed' | 'seen';

/** What became of a published seed. Its time is ISO 8601 text, so that it reads the same as JSON and as Avro. */
export const seedResult = record('Result', {
  /** One for each record on `seeds`. A result that repeats has the same. */
  id: string,
  /** As it was published. */
  url: string,
  job: string,
  metadata: map(string),
  outcome: oneOf<SeedOutcome>(),
  /** A verdict, a dead letter's reason, or one of those that only seeds have. */
  reason: string,
  detail: string,
  /** The normalised URL that the outcome is about, after any redirects. Empty for a seed that cannot be used. */
  final_url: string,
  /** Set if the seed's page is in the corpus. */
  document_id: nullable(string),
  decided_at: string,
});

export type SeedResult = ValueOf<typeof seedResult>;
