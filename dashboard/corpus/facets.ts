import type { Warehouse } from '../../backends/warehouse.ts';
import { IN_JOB } from '../figures/traffic.ts';
import type { Group } from '../page/corpus/wire.ts';

/** The least and the greatest id of a group. Those of large groups lie at a table's ends, so they are quick to read. */
export const EXAMPLES = 'arrayDistinct([min(id), max(id)])';

export interface FacetRow extends Group {
  key: string;
  /** How many keys the facet has, shown or not. */
  keyCount: number;
}

interface Question<Name extends string> {
  /** The `FROM` and `WHERE` clauses. */
  rows: string;
  tokens: string;
  /** For each facet, what to group by, and how many of its largest groups to give. A null key is left out. */
  facets: Record<Name, { key: string; limit?: number }>;
  hasExamples?: boolean;
}

/** Counts a job's rows by several keys in one pass, since reading a view costs far more than grouping its rows. */
export async function readFacets<Name extends string>(
  warehouse: Warehouse,
  job: string,
  { rows, tokens, facets, hasExamples }: Question<Name>,
): Promise<Record<Name, FacetRow[]>> {
  const names = Object.keys(facets) as Name[];
  const each = (sql: (name: Name) => string) => names.map(sql).join(', ');
  const byFacet = (value: (name: Name) => unknown) =>
    `multiIf(${each((name) => `grouping(by_${name}) = 0, ${value(name)}`)}, NULL)`;
  const found = await warehouse.select<FacetRow & { facet: Name }>(
    `SELECT facet, key, documents, tokens, examples, count() OVER (PARTITION BY facet) AS keyCount
     FROM (
       WITH ${each((name) => `${facets[name].key} AS by_${name}`)}
       SELECT ${byFacet((name) => `'${name}'`)} AS facet, ${byFacet((name) => `toString(by_${name})`)} AS key,
         ${byFacet((name) => facets[name].limit ?? 'inf')} AS most,
         count() AS documents, sum(${tokens}) AS tokens, ${hasExamples ? EXAMPLES : '[]'} AS examples
       ${rows} AND ${IN_JOB} GROUP BY GROUPING SETS (${each((name) => `(by_${name})`)})
     )
     WHERE key IS NOT NULL
     QUALIFY row_number() OVER (PARTITION BY facet ORDER BY documents DESC, key) <= most
     ORDER BY documents DESC, key`,
    { job },
  );
  const rowsOf = (name: Name) => found.flatMap(({ facet, ...row }) => (facet === name ? row : []));
  return Object.fromEntries(names.map((name) => [name, rowsOf(name)])) as Record<Name, FacetRow[]>;
}
