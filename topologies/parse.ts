import { topics } from '../schemas/topics.ts';
import type { StageContext } from './context.ts';
import { ParserPool } from './parse/parser-pool.ts';
import { eachBatch, type Topology } from './topology.ts';

/** pages → links, documents, verdicts */
export function parse({ jobs, settings }: Pick<StageContext, 'jobs' | 'settings'>): Topology {
  const pool = new ParserPool(jobs, settings);
  return {
    name: 'parse',
    batchSize: 16,
    build: (input) =>
      input.from(topics.pages).pipe(
        eachBatch(async (pages) => {
          await Promise.all([pool.ready, jobs.meet(pages.map(({ link }) => link))]);
          return pool.parse(pages);
        }, pool.threads),
      ),
    close: () => pool.close(),
  };
}
