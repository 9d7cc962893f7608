import { array, double, int, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';
import type { LinkKind } from './link.ts';

const origin = record('Origin', {
  job: string,
  url: string,
  kind: oneOf<LinkKind>(),
  /** Empty for a seed. */
  parent: string,
  anchor: string,
  seed: string,
  depth: int,
  priority: double,
  found_at: timestamp,
});

export type Origin = ValueOf<typeof origin>;

/** Where some newly queued URLs were found. They travel together, since the bus charges by the record. */
export const admissions = record('Admissions', { origins: array(origin) });

/** A site's robots.txt as the crawl read it. Empty if the site has none. */
export const robotsFile = record('RobotsFile', { origin: string, text: string, fetched_at: timestamp });
