import { z } from 'zod';
import { duration, section } from './kinds.ts';

/** The tables whose rows can expire, and the column that a row's age is counted from. */
export const AGE_COLUMNS = {
  corpus: 'fetched_at',
  items: 'fetched_at',
  fetches: 'started_at',
  verdicts: 'decided_at',
  results: 'decided_at',
  reviews: 'decided_at',
  dead_letters: 'failed_at',
  host_windows: 'window_start',
  rates: 'decided_at',
  ip_scores: 'scored_at',
  origins: 'found_at',
  page_links: 'fetched_at',
  robots_files: 'fetched_at',
  milestones: 'reached_at',
  renders: 'rendered_at',
} as const;

export type AgingTable = keyof typeof AGE_COLUMNS;

export const AGING_TABLES = Object.keys(AGE_COLUMNS) as AgingTable[];

/** A shorter age is more likely a number that lacks its unit, and would empty the table. */
const LEAST_MS = 3_600_000;
/** ClickHouse's times end in 2106, and a later one wraps round to the past. */
const MOST_MS = 20 * 365 * 86_400_000;
const EXPECTED = 'expected a duration from 1h to 7300d, or forever';

const age = z.union([z.string(), z.number()], { error: EXPECTED }).transform((value, context) => {
  if (value === 'forever') return Infinity;
  const { data: ms = 0 } = duration().safeParse(value);
  if (ms >= LEAST_MS && ms <= MOST_MS) return ms;
  context.issues.push({ code: 'custom', message: EXPECTED, input: value });
  return z.NEVER;
});

const agesByTable = z.partialRecord(z.enum(AGING_TABLES), age).prefault({});
const storageName = z.string().regex(/^[\w-]+$/, 'expected letters, digits, dashes and underscores');

export const retention = section({
  keep: agesByTable.describe('How long each table keeps rows, such as `{ fetches: 90d }`. `weir init` applies it.'),
  coldAfter: agesByTable.describe('The age at which the rows of each table move to `coldVolume`.'),
  coldVolume: storageName.prefault('cold').describe("The volume of ClickHouse's storage policy that takes old rows."),
  storagePolicy: storageName.optional().describe('The storage policy to give the tables in `coldAfter`.'),
});

export type RetentionSettings = z.output<typeof retention>;
