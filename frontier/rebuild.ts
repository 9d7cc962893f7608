/**
 * Restores the frontier from the warehouse. `origins` has every URL that was queued, and `verdicts` every URL that has
 * had its answer. Those with a verdict go straight into the seen set. The others are published as links, and the crawl
 * stage queues them. It only adds to the store, so it keeps what is left there, and can be run again.
 */
import type { Frontier, Lease } from '../backends/frontier.ts';
import { partitionOf } from '../backends/partitioner.ts';
import type { RecordBus } from '../backends/record-bus.ts';
import { rowBatchesOf } from '../backends/row-batches.ts';
import type { Warehouse } from '../backends/warehouse.ts';
import type { Job } from '../jobs/job.ts';
import { counters } from '../schemas/counters.ts';
import { again } from '../schemas/records/again.ts';
import type { Link } from '../schemas/records/link.ts';
import { write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { domainOf, hostOf } from '../support/hosts.ts';
import { fingerprintsOf } from '../urls/identity.ts';
import { hostNoteName, readHostNote } from './scheduler/host-note.ts';

export interface RebuildParts {
  frontier: Frontier;
  warehouse: Warehouse;
  records: RecordBus;
  /** One for each partition, in their order. */
  leases: Lease[];
}

type Origin = Pick<Link, 'url' | 'kind' | 'anchor' | 'seed' | 'depth' | 'priority' | 'metadata'> & {
  parent: string;
  found_ms: number;
  is_finished: number;
};

const SINCE = 'fromUnixTimestamp64Milli({since:Int64})';

/** No table has a queued URL's metadata, but the documents from the same seed have it too. */
const ORIGINS = `
  SELECT url, kind, parent, anchor, seed, depth, priority, metadata, toUnixTimestamp64Milli(found_at) AS found_ms,
    url IN (SELECT url FROM verdicts WHERE job = {job:String} AND decided_at >= ${SINCE}) AS is_finished
  FROM origins
  LEFT JOIN (SELECT seed, any(metadata) AS metadata FROM corpus WHERE job = {job:String} GROUP BY seed) AS seeds USING seed
  WHERE job = {job:String} AND found_at >= ${SINCE}`;

const HOST_COUNTS = `
  SELECT host, uniqExactIf(url, outcome = 'ok') AS fetched,
    uniqExactIf(url, kind = 'page' AND outcome IN ('ok', 'rejected', 'skipped') AND started_at >= ${SINCE}) AS pages
  FROM fetches WHERE job = {job:String} AND kind IN ('page', 'sitemap', 'feed') GROUP BY host`;

const parametersOf = ({ name, round }: Job) => ({ job: name, since: Date.parse(round) || 0 });

function linkOf({ parent, found_ms, is_finished: _, ...origin }: Origin, job: Job): Link {
  return {
    ...origin,
    job: job.name,
    parent: parent || null,
    // The table does not tell a seed from the target of a seed's redirect, and only a seed may earn credentials.
    hops: Number(parent === ''),
    bare: false,
    round: job.round,
    again: again.never,
    found_at: found_ms,
    modified_at: null,
    visit: null,
    seed_ref: null,
  };
}

function byLease<Item>(items: Item[], hostOfItem: (item: Item) => string, leases: Lease[]): [Lease, Item[]][] {
  const parts = leases.map((lease): [Lease, Item[]] => [lease, []]);
  for (const item of items) parts[partitionOf(domainOf(hostOfItem(item)), leases.length)]?.[1].push(item);
  return parts.filter(([, own]) => own.length > 0);
}

/** Returns how many URLs are finished, and how many are to be fetched. */
export async function restoreUrls(job: Job, { frontier, warehouse, records, leases }: RebuildParts) {
  const counts = { finished: 0, queued: 0 };
  // A page's next visit is planned when it is fetched, so a job that revisits must fetch each one again.
  const isFinished = ({ is_finished }: Origin) => is_finished > 0 && !job.settings.revisit;
  for await (const origins of rowBatchesOf<Origin>(warehouse, ORIGINS, parametersOf(job))) {
    const finished = origins.filter(isFinished).map((origin) => linkOf(origin, job));
    const open = origins.filter((origin) => !isFinished(origin)).map((origin) => linkOf(origin, job));
    for (const [lease, links] of byLease(finished, ({ url }) => hostOf(url), leases))
      await frontier.apply(lease, { seen: links.flatMap((link) => fingerprintsOf(link, job.settings.maxDepth)) });
    await records.publish(open.map((link) => write(topics.links, link)));
    counts.finished += finished.length;
    counts.queued += open.length;
  }
  return counts;
}

/** Raises the counts that page limits and `weir status` go by to what the table `fetches` shows. */
export async function restoreCounts(job: Job, { frontier, warehouse, leases }: RebuildParts): Promise<void> {
  type Row = { host: string; fetched: number; pages: number };
  const sums = new Map(leases.map((lease) => [lease, { fetched: 0, pages: 0 }]));
  for await (const batch of rowBatchesOf<Row>(warehouse, HOST_COUNTS, parametersOf(job))) {
    for (const [lease, rows] of byLease(batch, ({ host }) => host, leases)) {
      const stored = await frontier.notes(
        lease.partition,
        rows.map(({ host }) => hostNoteName(host)),
      );
      const notes: Record<string, string> = {};
      const sum = sums.get(lease) ?? { fetched: 0, pages: 0 };
      for (const [index, { host, fetched, pages }] of rows.entries()) {
        sum.fetched += fetched;
        sum.pages += pages;
        const note = readHostNote(stored[index]);
        if (pages > (note.pages[job.tally] ?? 0))
          notes[hostNoteName(host)] = JSON.stringify({ ...note, pages: { ...note.pages, [job.tally]: pages } });
      }
      await frontier.apply(lease, { notes });
    }
  }
  for (const [lease, { fetched, pages }] of sums) {
    const stored = await frontier.counters(lease.partition);
    const wanted = Object.entries({ [counters.fetched(job.countedAs)]: fetched, [job.tally]: pages });
    const counts = wanted.map(([name, count]) => [name, Math.max(0, count - (stored[name] ?? 0))]);
    await frontier.apply(lease, { counts: Object.fromEntries(counts) });
    // Without its share, other partitions could be granted these pages of `maxPages` again.
    await frontier.share(lease, job.tally, Math.max(pages, stored[job.tally] ?? 0), Number.MAX_SAFE_INTEGER);
  }
}
