import { parse } from 'tldts';
import { forgetDocuments, type StoredDocument } from '../corpus/curation/forget.ts';
import { forgottenBy } from '../jobs/forget-list.ts';
import { readTarget } from '../monitor/target.ts';
import { liveWorkers } from '../runtime/heartbeat.ts';
import { type ForgetEntry, forgetKey } from '../schemas/records/steering.ts';
import { tombstone, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import { UsageError } from '../support/errors.ts';
import { sleep } from '../support/wait.ts';
import { withoutRoute } from '../urls/hash-routes.ts';
import { documentId } from '../urls/identity.ts';
import { urlIdentity } from '../urls/url.ts';
import { selectionSql } from './selection.ts';
import { type Options, type Session, withSession } from './session.ts';
import { sourcesOf } from './sources.ts';

const PAGE_SIZE = 5000;
/** Time for every sink to learn what is to be forgotten, and to finish any insert that it had already begun. */
const SPREAD_MS = 3000;

export type ForgetOptions = Options & {
  /** Counts what would be removed, and removes nothing. */
  dryRun?: boolean;
};

export interface Forgotten extends Pick<ForgetEntry, 'kind' | 'target'> {
  /** Removed from the corpus, each with a tombstone. */
  documents: number;
}

function entryOf(text: string): ForgetEntry {
  const target = readTarget(text.replace(/^\*\./, ''));
  if ('url' in target) return { kind: 'url', target: urlIdentity(target.url), set_at: Date.now() };
  const { publicSuffix, isIcann } = parse(target.host);
  if (isIcann && publicSuffix === target.host)
    throw new UsageError(`${target.host} is a public suffix, not a site's domain`);
  return { kind: 'domain', target: target.host, set_at: Date.now() };
}

/** Where no job renders, a URL with a hash route means the page that the server gives for it. */
async function asJobsKnowThem(entries: ForgetEntry[], session: Session): Promise<ForgetEntry[]> {
  const { jobs } = sourcesOf(session);
  await jobs.refresh();
  const hasRoutes = jobs.names.some((name) => jobs.get(name).settings.render !== 'never');
  return hasRoutes ? entries : entries.map((entry) => ({ ...entry, target: withoutRoute(entry.target) }));
}

async function rowsUnder({ kind, target }: ForgetEntry, { records }: Session) {
  if (kind === 'domain') return selectionSql({ host: `*.${target}` });
  const urls = ['http:', 'https:'].map((scheme) => target.replace(/^https?:/, scheme));
  const ids = (await records.readTable(topics.jobs)).flatMap(({ name }) => urls.map((url) => documentId(name, url)));
  return { where: '(url IN {urls:Array(String)} OR id IN {ids:Array(String)})', parameters: { urls, ids } };
}

async function remove(entry: ForgetEntry, session: Session, dryRun: boolean): Promise<Forgotten> {
  const { records, backends } = session;
  const { warehouse, jobs } = sourcesOf(session);
  const { where, parameters } = await rowsUnder(entry, session);
  const result = { kind: entry.kind, target: entry.target, documents: 0 };
  for (let after: { job: string; id: string } | undefined = { job: '', id: '' }; after; ) {
    const page: StoredDocument[] = await warehouse.select(
      `SELECT job, id, url, fetched_at FROM corpus WHERE ${where} AND (job, id) > ({afterJob:String}, {afterId:String})
       ORDER BY job, id LIMIT ${PAGE_SIZE}`,
      { ...parameters, afterJob: after.job, afterId: after.id },
    );
    result.documents += page.length;
    after = page.at(-1);
    if (after && !dryRun) await records.publish(await forgetDocuments(page, entry, backends.claims, jobs));
  }
  if (dryRun) return result;

  // The rows go last, so that a command that dies half way finds them again and sends their tombstones.
  const statements = [
    `INSERT INTO verdicts_rows (id, job, url, host, verdict, detail, decided_at)
     SELECT id, job, url, host, 'forgotten', {detail:String}, greatest(now64(3), decided_at) FROM verdicts WHERE ${where}`,
    `DELETE FROM verdicts_rows WHERE ${where} AND verdict != 'forgotten'`,
    ...['corpus_rows', 'items_rows', 'page_links_rows', 'dead_letters_rows', 'reviews_rows'].map(
      (table) => `DELETE FROM ${table} WHERE ${where}`,
    ),
  ];
  for (const sql of statements) await warehouse.render(sql, 'Null', { ...parameters, ...forgottenBy(entry) });
  return result;
}

/** Removes URLs, or domains with all under them, from every job's corpus and items, and keeps them out. */
export async function forget(
  targets: string[],
  { dryRun = false, ...options }: ForgetOptions = {},
): Promise<Forgotten[]> {
  const given = targets.map(entryOf);
  return withSession(options, 'reader', async (session) => {
    const { records } = session;
    const entries = await asJobsKnowThem(given, session);
    if (!dryRun) {
      await records.publish(entries.map((entry) => write(topics.forgetList, entry)));
      if ((await liveWorkers(records, Date.now())).length > 0) await sleep(SPREAD_MS);
    }
    const results: Forgotten[] = [];
    for (const entry of entries) results.push(await remove(entry, session, dryRun));
    return results;
  });
}

/** Lists the URLs and domains that `forget` is keeping out. */
export const forgotten = (options: Options = {}): Promise<ForgetEntry[]> =>
  withSession(options, 'reader', ({ records }) => records.readTable(topics.forgetList));

/** Stops keeping these out. It brings no document back. */
export async function unforget(targets: string[], options: Options = {}): Promise<void> {
  const given = targets.map(entryOf);
  return withSession(options, 'reader', async (session) => {
    const { records } = session;
    const entries = await asJobsKnowThem(given, session);
    const standing = new Set((await records.readTable(topics.forgetList)).map(forgetKey));
    const unknown = entries.find((entry) => !standing.has(forgetKey(entry)));
    if (unknown) throw new UsageError(`${unknown.target} is not forgotten. See what is with weir forget --list`);
    await records.publish(entries.map((entry) => tombstone(topics.forgetList, forgetKey(entry))));
  });
}
