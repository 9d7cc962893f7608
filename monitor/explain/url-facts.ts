import type { Warehouse } from '../../backends/warehouse.ts';
import type { Render } from '../../schemas/records/render.ts';
import { hostOf } from '../../support/hosts.ts';
import { documentId } from '../../urls/identity.ts';
import { originalIdOf } from './reason.ts';

const MAX_ATTEMPTS = 50;
const MAX_COPIES = 10;

/** What the warehouse holds about one URL of one job. Times are ISO 8601 text. */
export interface UrlFacts {
  /** `parent` is empty for a seed. Only URLs that were queued have one. */
  origin?: { parent: string; anchor: string; seed: string; depth: number; priority: number; foundAt: string };
  redirectedFrom?: string;
  /** The latest, oldest first. `address` is empty for the machine's own. */
  attempts: { at: string; status: number; reason: string; address: string; latencyMs: number }[];
  /** What was last done about its scripts, if it seemed to need them. */
  rendering?: Pick<Render, 'cause' | 'outcome' | 'detail' | 'requests' | 'refused'>;
  verdict?: { verdict: string; value: number | null; detail: string; at: string };
  document?: { id: string; title: string; language: string; words: number };
  deadLetter?: { stage: string; reason: string; detail: string };
  /** The URL whose text this one repeats. */
  duplicateOf?: string;
  /** Some URLs that were dropped for repeating this one. */
  copies: string[];
}

export async function urlFacts(warehouse: Warehouse, job: string, url: string): Promise<UrlFacts> {
  const parameters = { job, url, host: hostOf(url), id: documentId(job, url) };
  const byId = 'job = {job:String} AND id = {id:String}';
  const byUrl = 'host = {host:String} AND url = {url:String} AND job = {job:String}';
  const select = <Name extends keyof UrlFacts>(sql: string) =>
    warehouse.select<NonNullable<UrlFacts[Name]>>(sql, parameters);

  const [[origin], attempts, [rendering], [verdict], [document], [deadLetter], mentions] = await Promise.all([
    select<'origin'>(`SELECT parent, anchor, seed, depth, priority, found_at AS foundAt FROM origins WHERE ${byUrl}`),
    warehouse.select<UrlFacts['attempts'][number]>(
      `SELECT started_at AS at, status, reason, address, latency_ms AS latencyMs FROM fetches WHERE ${byUrl}
       ORDER BY at DESC LIMIT ${MAX_ATTEMPTS}`,
      parameters,
    ),
    select<'rendering'>(
      `SELECT cause, outcome, detail, requests, refused FROM renders WHERE ${byUrl} ORDER BY rendered_at DESC LIMIT 1`,
    ),
    select<'verdict'>(`SELECT verdict, value, detail, decided_at AS at FROM verdicts WHERE ${byId}`),
    select<'document'>(`SELECT id, title, language, word_count AS words FROM corpus WHERE ${byId}`),
    select<'deadLetter'>(`SELECT stage, reason, detail FROM dead_letters WHERE ${byId}`),
    warehouse.select<{ url: string; verdict: string }>(
      `SELECT url, verdict FROM verdicts WHERE job = {job:String} AND detail IN ({id:String}, {url:String})
       ORDER BY url LIMIT ${MAX_COPIES} BY verdict`,
      parameters,
    ),
  ]);
  const originalId = verdict && originalIdOf(verdict);
  const [original] = originalId
    ? await warehouse.select<{ url: string }>(`SELECT url FROM verdicts WHERE ${byId}`, { job, id: originalId })
    : [];
  return {
    origin,
    redirectedFrom: mentions.find((mention) => mention.verdict === 'redirect')?.url,
    attempts: attempts.reverse(),
    rendering,
    verdict,
    document,
    deadLetter,
    duplicateOf: original?.url,
    copies: mentions.filter((mention) => mention.verdict.endsWith('duplicate')).map((mention) => mention.url),
  };
}
