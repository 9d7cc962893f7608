import { double, map, nullable, record, string, type ValueOf } from '../avro.ts';

export const seed = record('Seed', {
  url: string,
  job: nullable(string),
  priority: nullable(double),
  metadata: nullable(map(string)),
});

export type Seed = ValueOf<typeof seed>;
