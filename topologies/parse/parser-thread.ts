import { LRUCache } from 'lru-cache';
import { workerData } from 'piscina';
import { Judge } from '../../corpus/filters/judge.ts';
import { readBlockFiles } from '../../corpus/filters/lists/block-files.ts';
import { ItemReader } from '../../corpus/items/read-items.ts';
import { unpackedSizeOf } from '../../corpus/page-body.ts';
import { loadScorers } from '../../corpus/scores/scorers.ts';
import { Job } from '../../jobs/job.ts';
import type { Page } from '../../schemas/records/page.ts';
import { withBuffers } from '../../support/buffers.ts';
import { mapInTurns } from '../../support/turns.ts';
import { LinkFinder } from './link-finder.ts';
import { Pager } from './pager.ts';
import { type JobTools, parsePage } from './parse-page.ts';
import type { Reading } from './parsed-page.ts';
import { warmUp } from './warm-up.ts';

export interface ParserTask {
  pages: Page[];
  /** The records of the pages' jobs, as JSON. */
  jobs: string[];
}

/** More would outlive the young generation of the heap, which costs more than taking turns saves. */
const HTML_BYTES_A_GROUP = 2 ** 19;

const blockList = readBlockFiles(workerData.blockFiles);
/** Only the built-in one. A job's own models are slow or large, and run in the curate stage. */
const scorers = await loadScorers();
await warmUp();

/** Any change to a job starts a new finder, since links that were refused before may be wanted now. */
const toolsByRecord = new LRUCache<string, JobTools>({
  max: 32,
  memoMethod(record) {
    const job = new Job(JSON.parse(record));
    return {
      finder: new LinkFinder(job),
      pager: new Pager(job),
      judge: new Judge(job.settings, blockList),
      itemReader: new ItemReader(job.settings),
      scorers,
    };
  },
});

/** A page on a host of its job's trial is read by the trial's settings. */
function toolsFor({ url }: Page, tools: JobTools): JobTools {
  const job = tools.finder.job.onUrl(url);
  return job === tools.finder.job ? tools : toolsByRecord.memo(JSON.stringify(job.record));
}

/** Any other file is read alone, since its size says little about the memory that it takes. */
const htmlBytesOf = ({ link, headers, body }: Page): number =>
  link.kind === 'page' && headers['content-type']?.includes('html') ? unpackedSizeOf(body) : Infinity;

export default async function parsePages({ pages, jobs }: ParserTask): Promise<Reading[]> {
  const byJob = new Map(
    jobs.map((record) => toolsByRecord.memo(record)).map((tools) => [tools.finder.job.name, tools]),
  );
  const parse = (page: Page) => parsePage(page, toolsFor(page, byJob.get(page.link.job) as JobTools), Date.now());
  return mapInTurns(pages.map(withBuffers), parse, { weightOf: htmlBytesOf, maxWeight: HTML_BYTES_A_GROUP });
}
