import { z } from 'zod';
import { checkSettings } from '../schemas/settings/check.ts';
import { duration } from '../schemas/settings/kinds.ts';
import type { Figures } from './figures.ts';

/** Answers a GET under `/api/`. A query that does not fit throws a `UsageError`. */
export type Route<Answer> = (figures: Figures, parameters: URLSearchParams, name: string) => Promise<Answer>;

type Query<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;
type Reader<Fields extends z.ZodRawShape, Answer> = (figures: Figures, query: Query<Fields>) => Promise<Answer>;

export const words = z.string().max(5000).default('');
/** An empty `job` stands for all jobs. */
export const inJob = { job: words };
export const inPeriod = { job: words, span: duration().prefault('15m') };

const queryOf = <Fields extends z.ZodRawShape>(fields: Fields, parameters: URLSearchParams): Query<Fields> =>
  checkSettings(z.object(fields), Object.fromEntries(parameters), 'the query');

/** A route that reads afresh for each request. */
export const route =
  <Fields extends z.ZodRawShape, Answer>(fields: Fields, read: Reader<Fields, Answer>): Route<Answer> =>
  (figures, parameters) =>
    read(figures, queryOf(fields, parameters));

/** A route whose answer all open pages share, and that is kept for longer the more it cost. */
export const sharedRoute =
  <Fields extends z.ZodRawShape, Answer>(fields: Fields, read: Reader<Fields, Answer>): Route<Answer> =>
  (figures, parameters, name) => {
    const query = queryOf(fields, parameters);
    return figures.shared([name, query], () => read(figures, query));
  };
