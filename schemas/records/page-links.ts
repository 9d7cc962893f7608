import { int, record, string, timestamp, type ValueOf } from '../avro.ts';

/** Every link on a page, followed or not. A job whose scope or depth changes reads these in place of its pages. */
export const pageLinks = record('PageLinks', {
  /** The id that the page's document has, or would have had. */
  id: string,
  job: string,
  url: string,
  host: string,
  /** A large sitemap takes several records, which are numbered from 0. */
  part: int,
  /** What relative links are resolved against, and the encoding of their queries. */
  base: string,
  charset: string,
  /** One a line, as the page wrote it. `urls/page-links.ts` has the format. */
  hrefs: string,
  /** One URL a line, which the job's scope refused. A link that many pages share may be listed on only one. */
  out_of_scope: string,
  fetched_at: timestamp,
});

export type PageLinks = ValueOf<typeof pageLinks>;
