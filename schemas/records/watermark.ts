import { record, string, timestamp, type ValueOf } from '../avro.ts';

/** How far a stage has published its windows over one partition of a topic. */
export const watermark = record('Watermark', {
  /** `stage/topic/partition` */
  reader: string,
  closed_until: timestamp,
});

export type Watermark = ValueOf<typeof watermark>;
