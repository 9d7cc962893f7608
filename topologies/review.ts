import { isDraft, type Version } from '../corpus/curation/version.ts';
import { decide, type ReviewAction, type ReviewChange } from '../corpus/review/decide.ts';
import { type PageKey, readReviewable } from '../corpus/review/reviewable.ts';
import { liveWorkers } from '../runtime/heartbeat.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { curate } from './curate.ts';
import { curateHere, type ReviewContext } from './review/curate-here.ts';

async function toCurate(versions: Version[], context: ReviewContext): Promise<void> {
  const { records } = context;
  const workers = await liveWorkers(records, Date.now());
  if (!workers.some(({ stages }) => stages.includes(curate.name))) return curateHere(versions, context);
  await records.publish(
    versions.map((version) => (isDraft(version) ? write(topics.documents, version) : write(topics.deletions, version))),
  );
}

/** Takes one decision on some pages, and gives what it did to those that it applies to. Calls must not overlap. */
export async function reviewPages(
  action: ReviewAction,
  keys: PageKey[],
  context: ReviewContext,
): Promise<ReviewChange[]> {
  const { warehouse, jobs } = context;
  await jobs.refresh();
  const pages = await readReviewable(keys, warehouse, jobs);
  const changes = pages.flatMap(
    (page) => decide(page, action, jobs.get(page.verdict.job).settings.keepDropped, Date.now()) ?? [],
  );
  const all = <Kind extends keyof ReviewChange>(kind: Kind) => changes.flatMap((change) => change[kind] ?? []);
  // A command that dies half way loses no text, and finds the same pages when it is run again.
  const storeDecisions = () => warehouse.insert('reviews_rows', all('review'));
  if (action !== 'undo') await storeDecisions();
  if (all('version').length > 0) await toCurate(all('version'), context);
  await warehouse.insert('verdicts_rows', all('verdict'));
  if (action === 'undo') await storeDecisions();
  return changes;
}
