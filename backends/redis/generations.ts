import { type ClaimRow, ROW_KINDS } from '../claims.ts';
import { ID_BYTES } from '../holders.ts';
import { stemOf } from './generations-lua.ts';
import { pagesOf, pairsOf } from './pages.ts';
import type { RedisStore } from './redis-store.ts';

type Kind = ClaimRow['kind'];

/** Generations count from 0. generations-lua.ts has the idea. */
export interface Generations {
  /** The one that takes writes. If it is above `spilled`, the one before it is frozen. */
  newest: number;
  /** How many the warehouse has whole. */
  spilled: number;
  /** How many of those have been deleted from Redis. */
  swept: number;
  /** In the newest. */
  rows: number;
  /** When the first and the last were frozen. A row's version in the warehouse is such a time. */
  firstFrozenAt: number;
  frozenAt: number;
}

export async function readGenerations(store: RedisStore): Promise<Generations> {
  type Answer = [number, number, number, number, number, number];
  const [newest, spilled, swept, rows, firstFrozenAt, frozenAt] = await store.read<Answer>(['generations']);
  return { newest, spilled, swept, rows, firstFrozenAt, frozenAt };
}

const isById = (kind: Kind): boolean => kind === 'record' || kind === 'copy';

/** A row's key as the script takes it. */
export const fieldOf = (kind: Kind, key: string): Buffer | string => (isById(kind) ? Buffer.from(key, 'hex') : key);

const NAMES: Record<Kind, string> = { record: 'documents', copy: 'copies', fingerprint: 'claims', passage: 'passages' };

async function* rowsUnder(store: RedisStore, kind: Kind, key: Buffer): AsyncGenerator<ClaimRow[]> {
  // A key of copies ends in a colon and their owner's id.
  const spaceEnd = key.length - (kind === 'copy' ? ID_BYTES + 2 : 1);
  const space = key.toString('utf8', key.indexOf('{') + 1, spaceEnd);
  const owner = kind === 'copy' ? key.toString('hex', key.length - ID_BYTES) : '';
  const encoding = isById(kind) ? 'hex' : 'latin1';
  for await (const page of isById(kind) ? pagesOf(store, 'scanHash', key) : pagesOf(store, 'scanTable', key, 'hashes'))
    yield pairsOf(page).map(([field, value]) => ({ kind, space, key: owner + field.toString(encoding), value }));
}

async function allOf(pages: AsyncIterable<ClaimRow[]>): Promise<ClaimRow[]> {
  const rows: ClaimRow[] = [];
  for await (const page of pages) rows.push(...page);
  return rows;
}

export async function* rowsOfGeneration(store: RedisStore, generation: number): AsyncGenerator<ClaimRow[]> {
  for (const kind of ROW_KINDS) {
    // A table's buckets do not end in the brace. They are read through the table.
    const pattern = `${stemOf(generation)}${NAMES[kind]}:{*${kind === 'copy' ? '' : '}'}`;
    for await (const keys of pagesOf(store, 'scanKeys', pattern)) {
      // Owners with copies are many, and each has few, so they share a round trip.
      if (kind === 'copy') yield (await Promise.all(keys.map((key) => allOf(rowsUnder(store, kind, key))))).flat();
      else for (const key of keys) yield* rowsUnder(store, kind, key);
    }
  }
}

export async function deleteGeneration(store: RedisStore, generation: number): Promise<void> {
  const patterns = generation === 0 ? Object.values(NAMES).map((name) => `${name}:{*`) : [`${stemOf(generation)}*`];
  for (const pattern of patterns) {
    for await (const keys of pagesOf(store, 'scanKeys', pattern)) await store.write(['unlink', keys.length, ...keys]);
  }
}
