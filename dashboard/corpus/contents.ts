import type { Warehouse } from '../../backends/warehouse.ts';
import type { JobTable } from '../../jobs/job-table.ts';
import { classOf, meaningOf } from '../../schemas/verdicts.ts';
import { counted } from '../../support/format.ts';
import { IN_JOB } from '../figures/traffic.ts';
import type { Contents, Duplicates, Group, Part, Score, ScoreBin } from '../page/corpus/wire.ts';
import { IS_STORED } from '../pages/stores.ts';
import { EXAMPLES, type FacetRow, readFacets } from './facets.ts';
import { byLength, byPeriod, LENGTHS, total, withRest } from './parts.ts';

/** How many languages, sites and groups of duplicates are named. */
const LISTED = 12;

/** The small addend makes up for binary fractions: 0.29 * 100 is just under 29. */
const hundredthsOf = (score: string) => `toUInt8(least(100, greatest(0, ${score} * 100 + 1e-9)))`;

/** Parsing all of the JSON would double the query's time. It is needed only if a seed's metadata has the same key. */
const STORED_TOKENS = `if(countSubstrings(page, '"token_count":') > 1,
  JSONExtractUInt(page, 'token_count'), simpleJSONExtractUInt(page, 'token_count'))`;

const groupOf = ({ documents, tokens, examples }: Group): Group => ({ documents, tokens, examples });

async function readSpread(warehouse: Warehouse, job: string) {
  const facets = await readFacets(warehouse, job, {
    rows: 'FROM corpus WHERE 1',
    tokens: 'token_count',
    facets: {
      measured: { key: 'token_count > 0' },
      language: { key: 'language', limit: LISTED },
      site: { key: 'host', limit: LISTED },
      length: { key: `roundDown(word_count, [${LENGTHS}])` },
      published: { key: 'toDate32(published_at)' },
      fetched: { key: 'toDate32(fetched_at)' },
    },
  });
  const whole = total(facets.measured);
  function largest(rows: FacetRow[], noun: string): Part[] {
    const parts = rows.map(({ key, documents, tokens }) => ({ label: key || 'Unknown', documents, tokens }));
    return withRest(parts, whole, counted((rows[0]?.keyCount ?? 0) - rows.length, `other ${noun}`));
  }
  return {
    ...whole,
    siteCount: facets.site[0]?.keyCount ?? 0,
    unmeasured: facets.measured.find(({ key }) => key === '0')?.documents ?? 0,
    languages: largest(facets.language, 'language'),
    sites: largest(facets.site, 'site'),
    lengths: byLength(facets.length),
    published: withRest(byPeriod(facets.published), whole, 'No date'),
    fetched: byPeriod(facets.fetched),
  };
}

type NamedBin = ScoreBin & { name: string };

const readKeptScores = (warehouse: Warehouse, job: string) =>
  warehouse.select<NamedBin>(
    `SELECT name, ${hundredthsOf('score')} AS hundredths, count() AS documents, sum(token_count) AS tokens,
       ${EXAMPLES} AS examples
     FROM corpus ARRAY JOIN mapKeys(scores) AS name, mapValues(scores) AS score
     WHERE ${IN_JOB} GROUP BY name, hundredths`,
    { job },
  );

/** A duplicate's `detail` is the id of the document that has its text. */
async function withOriginals(warehouse: Warehouse, groups: FacetRow[]): Promise<Duplicates[]> {
  const originals = await warehouse.select<{ id: string; url: string }>(
    'SELECT DISTINCT id, url FROM verdicts_rows WHERE id IN {ids:Array(String)}',
    { ids: groups.map(({ key }) => key) },
  );
  return groups.map((group) => ({
    ...groupOf(group),
    url: originals.find(({ id }) => id === group.key)?.url ?? '',
    examples: [group.key, ...group.examples],
  }));
}

async function readRemoved(warehouse: Warehouse, job: string) {
  const facets = await readFacets(warehouse, job, {
    // The view would copy every `page`, to hide those that have expired.
    rows: "FROM verdicts_rows FINAL WHERE verdict != 'kept'",
    tokens: `if(${IS_STORED}, ${STORED_TOKENS}, 0)`,
    hasExamples: true,
    facets: {
      verdict: { key: 'verdict' },
      original: { key: "if(verdict IN ('duplicate', 'near-duplicate'), detail, NULL)", limit: LISTED },
      // The detail of a low score is `NAME: under MIN`.
      score: {
        key: `if(verdict = 'low-score' AND ${IS_STORED} AND page != '',
          concat(substringIndex(detail, ':', 1), ':', toString(${hundredthsOf('value')})), NULL)`,
      },
    },
  });
  const filters = facets.verdict
    .filter(({ key }) => classOf(key) === 'dropped' || key === 'review')
    .map((row) => ({ ...groupOf(row), verdict: row.key, meaning: meaningOf(row.key) ?? '' }));
  const lowScores = facets.score.map((row): NamedBin => {
    const [name = '', hundredths] = row.key.split(':');
    return { ...groupOf(row), name, hundredths: Number(hundredths) };
  });
  return { filters, lowScores, duplicates: await withOriginals(warehouse, facets.original) };
}

/** Of several jobs, the first that names a score gives its setting. */
function scoresOf(kept: NamedBin[], dropped: NamedBin[], settings: Record<string, Score['setting']>[]): Score[] {
  const binsOf = (bins: NamedBin[], wanted: string) =>
    bins.flatMap(({ name, ...bin }) => (name === wanted ? bin : [])).sort((a, b) => a.hundredths - b.hundredths);
  return [...new Set([...kept, ...dropped].map(({ name }) => name))].sort().map((name) => ({
    name,
    setting: settings.find((scores) => Object.hasOwn(scores, name))?.[name] ?? {},
    kept: binsOf(kept, name),
    dropped: binsOf(dropped, name),
  }));
}

/** What a job's corpus holds, or that of all jobs if `job` is empty, and what was kept out of it. */
export async function readContents(
  { warehouse, jobs }: { warehouse: Warehouse; jobs: JobTable },
  job: string,
  now: number,
): Promise<Contents> {
  const [spread, keptScores, { lowScores, ...removed }] = await Promise.all([
    readSpread(warehouse, job),
    readKeptScores(warehouse, job),
    readRemoved(warehouse, job),
    jobs.refresh(),
  ]);
  const settings = (job ? [job] : jobs.names).map((name) => jobs.get(name).settings.scores);
  return { job, readAt: now, ...spread, ...removed, scores: scoresOf(keptScores, lowScores, settings) };
}
