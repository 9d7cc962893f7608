import { getHeapStatistics } from 'node:v8';
import type { Frontier } from '../../backends/frontier.ts';
import { rowBatchesOf } from '../../backends/row-batches.ts';
import type { Warehouse } from '../../backends/warehouse.ts';
import { hasUnreadableExtension, namesUnreadableFile } from '../../corpus/formats/readable.ts';
import { IS_GIVEN_SEED } from '../../jobs/given-seeds.ts';
import type { Job } from '../../jobs/job.ts';
import { isEarlier } from '../../jobs/rounds.ts';
import type { PageLinks } from '../../schemas/records/page-links.ts';
import type { Origin } from '../../schemas/records/provenance.ts';
import { originOf } from '../../support/hosts.ts';
import { whyOutOfReach } from '../../urls/links.ts';
import { readHrefs } from '../../urls/page-links.ts';
import { normalizeUrl } from '../../urls/url.ts';
import { guessedListingsOf } from '../../urls/whole-site.ts';
import { parseRobots } from '../../web/rules/robots.ts';
import { decodeQueued } from '../queues/entry-codec.ts';
import { readGroup } from '../queues/queue-kinds.ts';
import { LinkGraph } from './link-graph.ts';

const ENTRIES_AT_ONCE = 2000;
/** The walks over the graph need about as much again. */
const MOST_OF_HEAP = 0.4;
const REFUSED_REDIRECT = /^redirects to (\S+): /;

export class GraphTooLarge extends Error {}

export interface GraphSources {
  warehouse: Warehouse;
  frontier: Frontier;
  partitions: number;
}

type Rows = <Row>(sql: string) => AsyncIterable<Row>;

const OF_JOB = 'job = {job:String}';
/** What a job queued before it was removed, or started over, is no longer its own. */
const SINCE = 'fromUnixTimestamp64Milli({since:Int64})';

async function addVerdicts(graph: LinkGraph, rows: Rows): Promise<void> {
  const sql = `SELECT url, verdict AS name, detail, page != '' AS hasText, toUnixTimestamp64Milli(decided_at) AS at
    FROM verdicts WHERE ${OF_JOB}`;
  for await (const { url, name, detail, hasText, at } of rows<
    Record<'url' | 'name' | 'detail', string> & Record<'hasText' | 'at', number>
  >(sql)) {
    const known = graph.get(url);
    // A redirect that left the scope is still a redirect, and a wider scope may take in its target.
    const refused = name === 'out-of-scope' && REFUSED_REDIRECT.exec(detail)?.[1];
    const target = name === 'redirect' ? detail : refused;
    known.verdict = { name: target ? 'redirect' : name, hasText: hasText > 0, at };
    if (target) graph.link(known, 'redirect', target);
  }
}

async function addPageLinks(graph: LinkGraph, rows: Rows): Promise<void> {
  const sql = `SELECT url, base, charset, hrefs, toUnixTimestamp64Milli(fetched_at) AS at FROM page_links WHERE ${OF_JOB}`;
  for await (const { url, base, charset, hrefs, at } of rows<PageLinks & { at: number }>(sql)) {
    const page = graph.get(url);
    page.readAt = at;
    const isListing = page.verdict?.name === 'sitemap' || page.verdict?.name === 'feed';
    const isUnreadable = isListing ? namesUnreadableFile : hasUnreadableExtension;
    for (const { kind, href } of readHrefs(hrefs)) {
      const target = normalizeUrl(href, base, charset);
      if (target && !(kind === 'page' && isUnreadable(target))) graph.link(page, kind, target);
    }
  }
}

/** The link by which a URL was found counts too, since its page may have changed since, or been read by Weir 0.1.0. */
async function addOrigins(graph: LinkGraph, rows: Rows): Promise<void> {
  const sql = `SELECT url, kind, parent, seed, hops, priority, metadata, ${IS_GIVEN_SEED} AS isGiven,
      toUnixTimestamp64Milli(found_at) AS at
    FROM origins WHERE ${OF_JOB} AND found_at >= ${SINCE} ORDER BY hops, found_at`;
  for await (const { url, kind, parent, seed, hops, priority, metadata, isGiven, at } of rows<
    Origin & { isGiven: number; at: number }
  >(sql)) {
    graph.get(url).foundAt = at;
    if (url === seed) graph.seeds.push({ url, hops: isGiven ? 0 : hops || 1, priority, metadata });
    else if (hops === 0 && (kind === 'page' || graph.get(parent).readAt === undefined))
      graph.link(graph.get(parent), kind, url);
  }
}

async function addSites(graph: LinkGraph, rows: Rows, userAgent: string): Promise<void> {
  const tried = new Set<string>();
  for await (const { url } of rows<{ url: string }>(
    `SELECT DISTINCT url FROM fetches WHERE kind = 'guess' AND ${OF_JOB}`,
  ))
    tried.add(url);
  const mayExist = (url: string) => !tried.has(url) || graph.urls.get(url)?.foundAt !== undefined;

  const origins = new Set(Array.from(graph.urls.values(), ({ url, verdict }) => verdict && originOf(url)));
  for await (const { origin, text } of rows<{ origin: string; text: string }>(
    'SELECT origin, text FROM robots_files',
  )) {
    if (!origins.has(origin)) continue;
    const robots = parseRobots(Buffer.from(text), userAgent);
    const named = robots.sitemaps.flatMap((href) => normalizeUrl(href, `${origin}/robots.txt`) ?? []);
    const guessed = guessedListingsOf(origin, robots).filter(mayExist);
    graph.sites.set(origin, {
      sitemaps: named.map((url) => graph.get(url)),
      guesses: guessed.map((url) => graph.get(url)),
    });
  }
}

async function addQueues(graph: LinkGraph, job: Job, { frontier, partitions }: GraphSources): Promise<void> {
  for (let partition = 0; partition < partitions; partition++) {
    for (const queue of await frontier.queues(partition)) {
      const { kind, job: name } = readGroup(queue.group);
      if (name !== job.name || kind === 'seed') continue;
      for (let after: number | undefined, isAll = false; !isAll; ) {
        const entries = await frontier.peek(partition, queue, ENTRIES_AT_ONCE, after);
        for (const { link } of entries.map(({ payload }) => decodeQueued(payload)))
          if (!isEarlier(link.round, job.round) && !whyOutOfReach(link, job)) graph.get(link.url).isQueued = true;
        [after, isAll] = [entries.at(-1)?.order, entries.length === 0];
      }
    }
  }
}

/** Throws `GraphTooLarge` if the graph does not fit in memory. */
export async function readLinkGraph(job: Job, sources: GraphSources): Promise<LinkGraph> {
  const parameters = { job: job.name, since: Date.parse(job.record.round) || 0 };
  async function* rows<Row>(sql: string): AsyncIterable<Row> {
    for await (const batch of rowBatchesOf<Row>(sources.warehouse, sql, parameters)) {
      const { used_heap_size, heap_size_limit } = getHeapStatistics();
      if (used_heap_size > heap_size_limit * MOST_OF_HEAP) throw new GraphTooLarge();
      yield* batch;
    }
  }
  const graph = new LinkGraph();
  // The queues come first, so that a URL which a worker fetches meanwhile is found in one place or the other.
  await addQueues(graph, job, sources);
  await addVerdicts(graph, rows);
  await addPageLinks(graph, rows);
  await addOrigins(graph, rows);
  await addSites(graph, rows, job.settings.userAgent);
  return graph;
}
