import { deletionOf, isRepeat } from '../../corpus/curation/deletions.ts';
import { isDraft, type Version } from '../../corpus/curation/version.ts';
import type { Job } from '../../jobs/job.ts';
import { milestoneOf } from '../../jobs/milestones.ts';
import type { Draft } from '../../schemas/records/document.ts';
import type { ItemRecord } from '../../schemas/records/item.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { PageLinks } from '../../schemas/records/page-links.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import { type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { answerBy, answerTo } from '../../seeds/answers.ts';
import { atItsFinalUrl } from '../../urls/links.ts';
import { failedItem, failedUrl } from '../../urls/reports.ts';

export interface Failure {
  reason: string;
  detail: string;
}

/** All that one page gave. It has a draft, a verdict or a failure, or none of them if a revisit found no change. */
export interface Reading {
  draft?: Draft;
  verdict?: Verdict;
  failure?: Failure;
  /** The site opted out or is blocked, so nothing of the page is stored or archived. */
  isWithheld: boolean;
  /** One with a failure becomes a dead letter, and the page's other items and its text go on. */
  items: { item: ItemRecord; failure?: Failure }[];
  /** The links to follow, and the one that asks for the page's next visit. */
  links: Link[];
  /** The verdicts on links that are not followed. */
  traps: Verdict[];
  /** All its links, followed or not. */
  pageLinks?: PageLinks[];
}

export interface ParsedPage extends Reading {
  page: Page;
}

export const failedReading = (failure: Failure): Reading => ({
  failure,
  isWithheld: false,
  items: [],
  links: [],
  traps: [],
});

/** What the curate stage must hear of the page: its draft, or that it gave none. */
export function versionsOf({ page, draft, verdict }: ParsedPage): Version[] {
  if (draft) return [draft];
  return verdict ? [deletionOf(verdict, page.fetched_at, isRepeat(page.link))] : [];
}

/** What the page gave for the warehouse. */
export function reportsOn({ page, verdict, failure, items, traps }: ParsedPage, job: Job, now: number): Write[] {
  const { link } = atItsFinalUrl(page);
  if (failure) return failedUrl(link, { stage: 'parse', ...failure }, now);
  return [
    ...(verdict ? [write(topics.verdicts, verdict), ...answerTo(link, answerBy(verdict), now)] : []),
    ...items.map(({ item, failure }) => (failure ? failedItem(item, link, failure, now) : write(topics.items, item))),
    ...traps.map((trap) => write(topics.verdicts, trap)),
    ...milestoneOf(page.link, 'stored', job, now),
  ];
}

export const pageWrites = (parsed: ParsedPage, job: Job, now: number): Write[] => [
  ...versionsOf(parsed).map((version) =>
    isDraft(version) ? write(topics.documents, version) : write(topics.deletions, version),
  ),
  ...reportsOn(parsed, job, now),
  ...parsed.links.map((link) => write(topics.links, link)),
  ...(parsed.pageLinks ?? []).map((links) => write(topics.pageLinks, links)),
];
