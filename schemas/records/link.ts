import { boolean, double, int, map, nullable, oneOf, record, string, timestamp, type ValueOf } from '../avro.ts';
import { visit } from './visit.ts';

export type LinkKind = 'page' | 'sitemap' | 'feed';

const linkFields = {
  job: string,
  url: string,
  kind: oneOf<LinkKind>(),
  /** The seed that it descends from, which anchors its scope. */
  seed: string,
  /** Where it was found. Null for a seed. */
  parent: nullable(string),
  anchor: string,
  depth: int,
  /** The redirects followed so far to reach it. */
  hops: int,
  /** A seed given with no scheme: if https fails, http is tried. */
  bare: boolean,
  priority: double,
  metadata: map(string),
  /** The run of its job. Each round has its own seen set. */
  round: string,
  /** Why the URL is asked for again, if it is. `again.ts` has the values. */
  again: string,
  found_at: timestamp,
  /** When a sitemap or feed says that it last changed. */
  modified_at: nullable(timestamp),
  /** Set when it asks for a repeat visit. */
  visit: nullable(visit),
};

export const link = record('Link', {
  ...linkFields,
  /** Set on a published seed and the targets of its redirects: the seed that awaits an answer, and its URL as given. */
  seed_ref: nullable(record('SeedRef', { id: string, url: string })),
});

export const linkOfFormat1 = record('Link', linkFields);

export type Link = ValueOf<typeof link>;
