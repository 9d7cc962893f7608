import { LRUCache } from 'lru-cache';
import { Job } from '../../frontier/job.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { Write } from '../../schemas/topic.ts';
import { withBuffers } from '../../support/buffers.ts';
import { LinkFinder } from './link-finder.ts';
import { parsePage } from './parse-page.ts';

export interface ParserTask {
  pages: Page[];
  /** The records of the pages' jobs, as JSON. */
  jobs: string[];
}

/** A write that can cross between threads: it names its topic. */
export type PortableWrite = Omit<Write, 'topic'> & { topic: string };

/** Any change to a job starts a new finder, since links that were refused before may be wanted now. */
const finders = new LRUCache<string, LinkFinder>({
  max: 32,
  memoMethod: (record) => new LinkFinder(new Job(JSON.parse(record))),
});

export default async function parsePages({ pages, jobs }: ParserTask): Promise<PortableWrite[]> {
  const byJob = new Map(jobs.map((record) => finders.memo(record)).map((finder) => [finder.job.name, finder]));
  const writes: PortableWrite[] = [];
  for (const page of pages) {
    const finder = byJob.get(page.link.job) as LinkFinder;
    for (const { topic, key, value } of await parsePage(withBuffers(page), finder, Date.now()))
      writes.push({ topic: topic.name, key, value });
  }
  return writes;
}
