import type { Claim, ClaimRow, Claims, Conflict, Copy, Holder, Owner } from '../claims.ts';
import { unpackHolders } from '../holders.ts';
import { dumpClaims } from './redis-claim-dump.ts';
import type { Argument, RedisStore } from './redis-store.ts';

const wordsOf = ({ space, owner }: Owner): Argument[] => [space, Buffer.from(owner, 'hex')];
const listOf = (fingerprints: bigint[]): Argument[] => [fingerprints.length, ...fingerprints.map(String)];

export class RedisClaims implements Claims {
  constructor(private readonly store: RedisStore) {}

  claim(claims: Claim[]): Promise<(Conflict | null)[]> {
    return Promise.all(
      claims.map(async (claim) => {
        const { fingerprints, earlier = [], record, copy = '', passages = [], earlierPassages = [] } = claim;
        const stored = [record?.granted ?? '', record?.refused ?? '', copy];
        const words = ['claim', ...wordsOf(claim), ...listOf(fingerprints), ...listOf(earlier), ...stored];
        words.push(
          passages.length,
          ...passages.flatMap(({ key, note }) => [String(key), note]),
          ...listOf(earlierPassages),
        );
        const met = await this.store.write<[] | [Buffer, number]>(words);
        return met.length === 0 ? null : { owner: met[0].toString('hex'), index: met[1] };
      }),
    );
  }

  async release(claims: Claim[]): Promise<void> {
    await Promise.all(
      claims.map((claim) => this.store.write(['unclaim', ...wordsOf(claim), ...listOf(claim.fingerprints)])),
    );
  }

  async ownersOf(space: string, fingerprints: bigint[]): Promise<(string | null)[]> {
    const owners = await this.store.read<Buffer[]>(['owners', space, ...listOf(fingerprints)]);
    return owners.map((owner) => owner.toString('hex') || null);
  }

  async records(owners: Owner[]): Promise<(Buffer | null)[]> {
    const records = await Promise.all(owners.map((owner) => this.store.read<Buffer>(['record', ...wordsOf(owner)])));
    return records.map((record) => (record.length > 0 ? record : null));
  }

  async holders(space: string, keys: bigint[]): Promise<Holder[][]> {
    return (await this.store.read<Buffer[]>(['holders', space, ...listOf(keys)])).map(unpackHolders);
  }

  async copiesOf(owner: Owner): Promise<Copy[]> {
    const fields = await this.store.read<Buffer[]>(['copies', ...wordsOf(owner)]);
    return fields.flatMap((value, index) =>
      index % 2 === 1 ? { id: (fields[index - 1] as Buffer).toString('hex'), value } : [],
    );
  }

  async removeCopies(owner: Owner, copies: Copy[]): Promise<void> {
    await Promise.all(
      copies.map(({ id, value }) => this.store.write(['removeCopy', ...wordsOf(owner), Buffer.from(id, 'hex'), value])),
    );
  }

  async predatesRecords(): Promise<boolean> {
    return (await this.store.read<number>(['format'])) === 1;
  }

  async markPredatesRecords(): Promise<void> {
    await this.store.write(['setFormat', 1]);
  }

  dump(): AsyncIterable<ClaimRow[]> {
    return dumpClaims(this.store);
  }

  async load(rows: ClaimRow[]): Promise<void> {
    const fieldOf = ({ kind, key }: ClaimRow) => (kind === 'record' || kind === 'copy' ? Buffer.from(key, 'hex') : key);
    await Promise.all(rows.map((row) => this.store.write(['load', row.kind, row.space, fieldOf(row), row.value])));
  }

  close(): Promise<void> {
    return this.store.drained();
  }
}
