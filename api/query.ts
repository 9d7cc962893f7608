import { type Options, withSession } from './session.ts';

export type QueryOptions = Options & {
  /** Values for the query's `{name:Type}` placeholders. */
  parameters?: Record<string, unknown>;
};

/** Runs SQL on the warehouse, also during a crawl. */
export const query = <Row = Record<string, unknown>>(
  sql: string,
  { parameters, ...options }: QueryOptions = {},
): Promise<Row[]> => withSession(options, 'reader', ({ backends }) => backends.warehouse.select<Row>(sql, parameters));
