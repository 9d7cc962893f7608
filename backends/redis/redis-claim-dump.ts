import { type ClaimRow, ROW_KINDS } from '../claims.ts';
import { ID_BYTES } from '../holders.ts';
import { pagesOf, pairsOf } from './pages.ts';
import type { RedisStore } from './redis-store.ts';

type Kind = ClaimRow['kind'];

/** The keys of each kind. A table's buckets are not among them, since they are read through the table. */
const PATTERNS: Record<Kind, string> = {
  record: 'documents:{*}',
  copy: 'copies:{*',
  fingerprint: 'claims:{*}',
  passage: 'passages:{*}',
};

async function* rowsUnder(store: RedisStore, kind: Kind, key: Buffer): AsyncGenerator<ClaimRow[]> {
  // A key of copies ends in a colon and their owner's id.
  const spaceEnd = key.length - (kind === 'copy' ? ID_BYTES + 2 : 1);
  const space = key.toString('utf8', key.indexOf('{') + 1, spaceEnd);
  const owner = kind === 'copy' ? key.toString('hex', key.length - ID_BYTES) : '';
  const isById = kind === 'record' || kind === 'copy';
  for await (const page of isById ? pagesOf(store, 'scanHash', key) : pagesOf(store, 'scanTable', key, 'hashes'))
    yield pairsOf(page).map(([field, value]) => ({
      kind,
      space,
      key: owner + field.toString(isById ? 'hex' : 'latin1'),
      value,
    }));
}

export async function* dumpClaims(store: RedisStore): AsyncGenerator<ClaimRow[]> {
  for (const kind of ROW_KINDS) {
    for await (const keys of pagesOf(store, 'scanKeys', PATTERNS[kind])) {
      // Owners with copies are many, and each has few, so they share a round trip.
      if (kind === 'copy') yield (await Promise.all(keys.map((key) => allOf(rowsUnder(store, kind, key))))).flat();
      else for (const key of keys) yield* rowsUnder(store, kind, key);
    }
  }
}

async function allOf(pages: AsyncIterable<ClaimRow[]>): Promise<ClaimRow[]> {
  const rows: ClaimRow[] = [];
  for await (const page of pages) rows.push(...page);
  return rows;
}
