import { boolean, bytes, int, map, nullable, record, string, timestamp, type ValueOf } from '../avro.ts';
import { link, linkOfFormat1 } from './link.ts';

const pageFields = {
  fetch_id: string,
  link,
  /** Where its redirects ended. */
  url: string,
  status: int,
  headers: map(string),
  /** An LZ4 block, after its length in four bytes. */
  body: bytes,
  /** The opt-out in robots.txt that covers it. */
  site_opt_out: nullable(string),
  /** Whether the site's tdmrep.json reserves it. */
  site_reserved: boolean,
  fetched_at: timestamp,
};

export const page = record('Page', pageFields);

export const pageOfFormat1 = record('Page', { ...pageFields, link: linkOfFormat1 });

export type Page = ValueOf<typeof page>;
