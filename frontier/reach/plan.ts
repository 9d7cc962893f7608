/**
 * What makes a job's queues and corpus those of a new crawl under its present scope and depth. URLs that the job reaches
 * and lacks are queued, and pages that it has and no longer reaches are set aside. No page is fetched twice for this.
 */
import { Job } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import type { Link } from '../../schemas/records/link.ts';
import { classOf } from '../../schemas/verdicts.ts';
import { documentId } from '../../urls/identity.ts';
import { whyOutOfReach } from '../../urls/links.ts';
import type { KnownUrl, LinkGraph } from './link-graph.ts';
import { walk } from './walk.ts';

const ONLY_LINKED_FROM_OUTSIDE = 'only pages that are out of scope or too deep link to it';
/** These were given with no request, or stand beside the verdict on a redirect's target. */
const USED_NO_PAGE = ['robots-disallowed', 'trap', 'forgotten', 'redirect'];

/** Some URLs that pages link to, and one of them. */
export interface Linked {
  urls: number;
  example?: string;
}

export interface Plan {
  /** The links to queue. */
  missing: Link[];
  /** Links that tell the seen set of what the job has. Its entries hold for one `maxDepth` only. */
  known: Link[];
  /** By id, why each page that the job has fetched is out of its reach. */
  outside: Map<string, string>;
  /** Those of them that are still in the corpus, or among its dropped pages. */
  leaving: { id: string; isDocument: boolean }[];
  /** The ids of pages that were set aside with their text, and are within reach again. */
  returning: string[];
  /** How much of `maxPages` went on pages that are outside. */
  pagesOutside: number;
  /** How many pages within reach were read by a Weir that stored no links. */
  unread: number;
  /** The URLs that pages within reach link to, and the scope rules out. */
  outOfScope: Linked;
  /** The job has no URL yet. */
  isEmpty: boolean;
}

const withoutBounds = ({ record }: Job): Job => new Job({ ...record, settings: JSON.stringify({ scope: 'any' }) });

const wasRead = ({ verdict }: KnownUrl): boolean =>
  verdict !== undefined && ['kept', 'dropped'].includes(classOf(verdict.name));

export function planReach(graph: LinkGraph, job: Job, now: number): Plan {
  const { settings, record } = job;
  const roundStart = Date.parse(job.round) || 0;
  const isOfThisRound = ({ verdict, readAt }: KnownUrl) =>
    verdict !== undefined && (readAt ?? verdict.at) >= roundStart;

  function isMissing(known: KnownUrl, { depth }: Link): boolean {
    const { verdict, isQueued, foundAt, url } = known;
    if (isQueued) return false;
    // A seed with no scheme that fell back to http leaves its https form without a verdict.
    if (!verdict && foundAt !== undefined && graph.urls.get(url.replace('https:', 'http:'))?.verdict) return false;
    if (!verdict || !isOfThisRound(known)) return true;
    // A page with no stored links that led to no other may have lain at the earlier `maxDepth`.
    const hasUnknownLinks = known.readAt === undefined && wasRead(known) && !known.links.page;
    if (hasUnknownLinks && record.unapplied.includes('maxDepth') && depth < (settings.maxDepth ?? Infinity))
      return true;
    // A page's revisits are planned when it is fetched, and end when it is dropped from its queue.
    if (settings.revisit && record.reach_changed && (verdict.name === 'kept' || verdict.name === 'out-of-scope'))
      return true;
    // `include` overrules what the crawl has learnt of a site's machinery.
    if (verdict.name === 'trap') return foundAt !== undefined && settings.include.length > 0;
    return verdict.name === 'out-of-scope' && !verdict.hasText;
  }

  const { reached, outOfScope } = walk(graph, job, now);
  const plan: Plan = {
    ...{ missing: [], known: [], outside: new Map(), leaving: [], returning: [], pagesOutside: 0, unread: 0 },
    outOfScope: { urls: outOfScope.length, example: outOfScope[0]?.url },
    isEmpty: graph.urls.size === 0,
  };
  // The seen set holds a URL that was queued before. It lets it pass once more for each change of settings.
  const onceMore = record.reach_changed ? again.refetch(record.history.at(-1)?.changed_at ?? 0) : again.never;
  for (const [known, link] of reached) {
    const wasSeen = Math.max(known.foundAt ?? -1, known.readAt ?? -1) >= roundStart;
    if (isMissing(known, link)) plan.missing.push(wasSeen ? { ...link, again: onceMore } : link);
    else plan.known.push({ ...link, again: again.known });
    if (known.verdict?.name === 'out-of-scope' && known.verdict.hasText)
      plan.returning.push(documentId(job.name, known.url));
    if (known.readAt === undefined && wasRead(known)) plan.unread++;
  }
  if (!record.reach_changed) return plan;

  // A page that no stored link leads to, such as one from an archive, owes nothing to the scope and is left alone.
  for (const [known, link] of walk(graph, withoutBounds(job), now).reached) {
    const { verdict } = known;
    if (reached.has(known) || !verdict) continue;
    // Where some pages' links are unknown, one of those may lead here.
    const why = whyOutOfReach(link, job) ?? (plan.unread === 0 && ONLY_LINKED_FROM_OUTSIDE);
    if (!why) continue;
    const id = documentId(job.name, known.url);
    plan.outside.set(id, why);
    if (verdict.name === 'kept' || (verdict.hasText && verdict.name !== 'out-of-scope'))
      plan.leaving.push({ id, isDocument: verdict.name === 'kept' });
    if (!isOfThisRound(known)) continue;
    // At depth 0 it is seen for every depth, so no later link has it fetched again. The next walk brings it back.
    plan.known.push({ ...link, depth: 0, again: again.known });
    const wasFetched =
      !USED_NO_PAGE.includes(verdict.name) && (verdict.name !== 'out-of-scope' || known.readAt !== undefined);
    if (link.kind === 'page' && wasFetched) plan.pagesOutside++;
  }
  return plan;
}
