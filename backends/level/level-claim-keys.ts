import type { ClaimRow, Owner } from '../claims.ts';
import { fingerprintKey, KIND, keyOf, parseKey } from './keys.ts';

export const ID_LENGTH = 32;
const HASH_BYTES = 8;

export const KIND_OF_ROW = { record: KIND.document, copy: KIND.copy, fingerprint: KIND.claim, passage: KIND.passage };

export const claimKeys = (space: string, fingerprints: bigint[]): Buffer[] =>
  fingerprints.map((fingerprint) => fingerprintKey(KIND.claim, 0, space, fingerprint));
export const passageKey = (space: string, key: bigint): Buffer => fingerprintKey(KIND.passage, 0, space, key);
export const recordKey = ({ space, owner }: Owner): Buffer => keyOf(KIND.document, 0, `${space} ${owner}`);
export const copyKey = ({ space, owner }: Owner, id: string): Buffer => keyOf(KIND.copy, 0, `${space} ${owner} ${id}`);

export function keyOfRow({ kind, space, key }: ClaimRow): Buffer {
  if (kind === 'record') return recordKey({ space, owner: key });
  if (kind === 'copy') return copyKey({ space, owner: key.slice(0, ID_LENGTH) }, key.slice(ID_LENGTH));
  return fingerprintKey(KIND_OF_ROW[kind], 0, space, BigInt(key));
}

export function rowOf(kind: ClaimRow['kind'], stored: Buffer, value: Buffer): ClaimRow {
  if (kind === 'record' || kind === 'copy') {
    const words = parseKey(stored).name.split(' ');
    const key = words.splice(kind === 'copy' ? -2 : -1).join('');
    return { kind, space: words.join(' '), key, value };
  }
  const hashAt = stored.length - HASH_BYTES;
  return { kind, space: parseKey(stored.subarray(0, hashAt)).name, key: String(stored.readBigInt64BE(hashAt)), value };
}
