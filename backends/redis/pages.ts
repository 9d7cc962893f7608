import type { Argument, RedisStore } from './redis-store.ts';

/** The pages of one of the script's scans. Each takes a cursor and gives the next, which is 0 at both ends. */
export async function* pagesOf(
  store: RedisStore,
  scan: 'scanKeys' | 'scanHash' | 'scanTable',
  ...words: Argument[]
): AsyncGenerator<Buffer[]> {
  let cursor = '0';
  do {
    const [next, items] = await store.read<[Buffer, Buffer[]]>([scan, cursor, ...words]);
    cursor = String(next);
    if (items.length > 0) yield items;
  } while (cursor !== '0');
}

/** Redis gives a hash as its fields and values in turn. */
export const pairsOf = (hash: Buffer[]): [field: Buffer, value: Buffer][] =>
  Array.from({ length: hash.length / 2 }, (_, i) => [hash[2 * i] as Buffer, hash[2 * i + 1] as Buffer]);
