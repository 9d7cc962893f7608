import { record, string, type ValueOf } from '../avro.ts';

/** Where the frontier that goes with a bus is kept. */
export const frontierPlace = record('FrontierPlace', {
  /** `redis`, or a data folder's id. */
  id: string,
  /** For people: "Redis", or a folder and its machine. */
  description: string,
});

export type FrontierPlace = ValueOf<typeof frontierPlace>;
