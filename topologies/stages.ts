import { UsageError } from '../support/errors.ts';
import type { StageContext } from './context.ts';
import { crawl } from './crawl.ts';
import { curate } from './curate.ts';
import { ingest } from './ingest.ts';
import { parse } from './parse.ts';
import { rateControl } from './rate-control.ts';
import { sink } from './sink.ts';
import type { Topology } from './topology.ts';

type Stage = (context: StageContext) => Topology | Promise<Topology>;

/** In the order that data flows, which is the order to stop them in. */
export const STAGES: Record<string, Stage> = { ingest, crawl, parse, curate, 'rate-control': rateControl, sink };

/** All the stages, or those that are named, in their own order. */
export function chooseStages(names: string[]): [name: string, stage: Stage][] {
  const unknown = names.find((name) => !Object.hasOwn(STAGES, name));
  if (unknown !== undefined)
    throw new UsageError(`unknown stage "${unknown}": expected ${Object.keys(STAGES).join(', ')}`);
  return Object.entries(STAGES).filter(([name]) => names.length === 0 || names.includes(name));
}
