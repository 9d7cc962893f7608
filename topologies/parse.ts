import { memoryBudgetOf } from '../control/budget.ts';
import { Steps } from '../corpus/steps.ts';
import { Archive } from '../corpus/warc/archive.ts';
import { joinPartitions } from '../operators/join-batches.ts';
import { mapBatch, tapBatch, toWrites } from '../operators/map-batch.ts';
import { withinRoom } from '../operators/within-room.ts';
import type { Stage } from '../runtime/stage.ts';
import { topics } from '../schemas/topics.ts';
import { Semaphore } from '../support/semaphore.ts';
import { atItsFinalUrl } from '../urls/links.ts';
import { stepItems } from './parse/items.ts';
import { mayArchive } from './parse/may-archive.ts';
import { weightOf } from './parse/page-weight.ts';
import { type ParsedPage, pageWrites } from './parse/parsed-page.ts';

export const PAGES_A_BATCH = 16;

/** Reads each page once, in worker threads, for its links, text and fields, and archives it. */
export const parse: Stage = {
  name: 'parse',
  reads: [topics.pages],
  writes: [
    topics.documents,
    topics.deletions,
    topics.links,
    topics.answers,
    topics.pageLinks,
    topics.items,
    topics.verdicts,
    topics.milestones,
  ],
  batchSize: PAGES_A_BATCH,
  async build(input, { jobs, settings, log }) {
    const [steps, { ParserPool }] = await Promise.all([Steps.load(settings), import('./parse/parser-pool.ts')]);
    const archive = settings.warc ? new Archive(settings.warc, settings.warcFileSize) : undefined;
    const pool = new ParserPool({ jobs, settings, log });
    const jobOf = ({ page }: ParsedPage) => jobs.get(page.link.job).onUrl(page.url);
    const archivable = (parsed: ParsedPage) => (mayArchive(parsed, jobOf(parsed)) ? atItsFinalUrl(parsed.page) : []);

    const output$ = input.from(topics.pages).pipe(
      joinPartitions(PAGES_A_BATCH),
      tapBatch((pages) => jobs.meet(pages.map(({ link }) => link))),
      withinRoom(new Semaphore(memoryBudgetOf(settings.control).parsingBytes), weightOf),
      mapBatch((pages) => pool.parse(pages), pool.threads),
      mapBatch((parsed) => stepItems(parsed, steps), pool.threads),
      tapBatch((parsed) => archive?.add(parsed.flatMap(archivable))),
      toWrites((parsed) => pageWrites(parsed, jobOf(parsed), Date.now())),
    );
    return { output$, close: () => Promise.all([pool.close(), archive?.close()]) };
  },
};
