import {
  type Claim,
  type ClaimRow,
  type Claims,
  type Conflict,
  type Copy,
  type Holder,
  MAX_COPIES,
  type Owner,
} from '../claims.ts';
import { unpackHolders } from '../holders.ts';
import type { ClaimSpiller } from '../spill/claim-spiller.ts';
import type { RowKey, SpilledClaims } from '../spill/spilled-claims.ts';
import { fieldOf, readGenerations, rowsOfGeneration } from './generations.ts';
import { STALE } from './generations-lua.ts';
import { pairsOf } from './pages.ts';
import type { Argument, RedisStore } from './redis-store.ts';

type Kind = ClaimRow['kind'];

export interface ClaimSpill {
  cold: SpilledClaims;
  /** Absent if no more claims may leave Redis. */
  spiller?: ClaimSpiller;
}

const ROWS_PER_LOAD = 1_000;
const NOTHING: Buffer = Buffer.alloc(0);

const idOf = (owner: string): Buffer => Buffer.from(owner, 'hex');
const listOf = (fingerprints: bigint[]): Argument[] => [fingerprints.length, ...fingerprints.map(String)];
const keysOf = (kind: Kind, keys: (bigint | string)[]): RowKey[] => keys.map((key) => ({ kind, key: String(key) }));
const wordsOf = (rows: ClaimRow[]): Argument[] => [
  rows.length,
  ...rows.flatMap(({ kind, key, value }) => [kind, fieldOf(kind, key), value]),
];

/** Claims in Redis, and with `spill` the older ones in the warehouse. generations-lua.ts has the idea. */
export class RedisClaims implements Claims {
  /** As last read. The script tells when that is out of date. */
  private known = { spilled: 0, firstFrozenAt: 0 };

  constructor(
    private readonly store: RedisStore,
    private readonly spill?: ClaimSpill,
  ) {}

  claim(claims: Claim[]): Promise<(Conflict | null)[]> {
    return Promise.all(
      claims.map(async (claim) => {
        const { fingerprints, earlier = [], record, copy = '', passages = [], earlierPassages = [] } = claim;
        const words = [
          ...[idOf(claim.owner), ...listOf(fingerprints), ...listOf(earlier)],
          ...[record?.granted ?? '', record?.refused ?? '', copy],
          ...[passages.length, ...passages.flatMap(({ key, note }) => [String(key), note]), ...listOf(earlierPassages)],
        ];
        const met = await this.change<[] | [Buffer, number]>('claim', claim.space, words, () => [
          ...keysOf('fingerprint', [...fingerprints, ...earlier]),
          ...keysOf('passage', [...passages.map(({ key }) => key), ...earlierPassages]),
        ]);
        return met.length === 0 ? null : { owner: met[0].toString('hex'), index: met[1] };
      }),
    );
  }

  async release(claims: Claim[]): Promise<void> {
    await Promise.all(
      claims.map(({ space, owner, fingerprints }) =>
        this.change('unclaim', space, [idOf(owner), ...listOf(fingerprints)], () =>
          keysOf('fingerprint', fingerprints),
        ),
      ),
    );
  }

  async ownersOf(space: string, fingerprints: bigint[]): Promise<(string | null)[]> {
    return (await this.read(space, 'fingerprint', fingerprints.map(String))).map(
      (owner) => owner.toString('hex') || null,
    );
  }

  async records(owners: Owner[]): Promise<(Buffer | null)[]> {
    const records = await Promise.all(owners.map(({ space, owner }) => this.read(space, 'record', [owner])));
    return records.flat().map((record) => (record.length > 0 ? record : null));
  }

  async holders(space: string, keys: bigint[]): Promise<Holder[][]> {
    return (await this.read(space, 'passage', keys.map(String))).map(unpackHolders);
  }

  async copiesOf({ space, owner }: Owner): Promise<Copy[]> {
    const [spilled, hashes] = await this.store.read<[number, Buffer[][]]>(['copies', space, idOf(owner)]);
    const cold = spilled > 0 ? await this.findCold(spilled, space, keysOf('copy', [owner])) : [];
    const latest = new Map([
      ...cold.map(({ key, value }) => [key.slice(owner.length), value] as const),
      ...hashes.flatMap(pairsOf).map(([id, value]) => [id.toString('hex'), value] as const),
    ]);
    return [...latest].flatMap(([id, value]) => (value.length > 0 ? { id, value } : [])).slice(0, MAX_COPIES);
  }

  async removeCopies({ space, owner }: Owner, copies: Copy[]): Promise<void> {
    await Promise.all(
      copies.map(({ id, value }) =>
        this.change('removeCopy', space, [idOf(owner + id), value], () => keysOf('copy', [owner])),
      ),
    );
  }

  async predatesRecords(): Promise<boolean> {
    return (await this.store.read<number>(['format'])) === 1;
  }

  async markPredatesRecords(): Promise<void> {
    await this.store.write(['setFormat', 1]);
  }

  /** From the oldest generation to the newest. One that spills while it is read is read again from the warehouse. */
  async *dump(): AsyncGenerator<ClaimRow[]> {
    for (let [next, isRead] = [0, false]; ; ) {
      const { newest, spilled, firstFrozenAt } = await readGenerations(this.store);
      if (next < spilled) {
        yield* this.cold.dump(firstFrozenAt);
        [next, isRead] = [spilled, false];
      } else if (!isRead) {
        yield* rowsOfGeneration(this.store, next);
        isRead = true;
      } else if (next < newest) [next, isRead] = [next + 1, false];
      else return;
    }
  }

  async load(rows: ClaimRow[]): Promise<void> {
    for (const space of new Set(rows.map((row) => row.space))) {
      const own = rows.filter((row) => row.space === space);
      while (own.length > 0) await this.store.write(['load', space, ...wordsOf(own.splice(0, ROWS_PER_LOAD))]);
    }
    // Rows can be loaded far faster than they spill, so this waits for it.
    await this.spill?.spiller?.spill();
  }

  close(): Promise<void> {
    return this.store.drained();
  }

  private get cold(): SpilledClaims {
    if (!this.spill) throw new Error('These claims have spilled, and cannot be read without the warehouse.');
    return this.spill.cold;
  }

  /** `spilled` is how many generations had spilled when Redis was found to lack the keys. */
  private async findCold(spilled: number, space: string, keys: RowKey[]): Promise<ClaimRow[]> {
    if (this.known.spilled < spilled) this.known = await readGenerations(this.store);
    return this.cold.find(space, keys, this.known.firstFrozenAt);
  }

  /** A value is empty if nothing is stored. */
  private async read(space: string, kind: Kind, keys: string[]): Promise<Buffer[]> {
    const words = ['rows', space, kind, keys.length, ...keys.map((key) => fieldOf(kind, key))];
    const [spilled, hot] = await this.store.read<[number, (Buffer | null)[]]>(words);
    const missing = spilled > 0 ? keys.filter((_, index) => !hot[index]) : [];
    const found = missing.length > 0 ? await this.findCold(spilled, space, keysOf(kind, missing)) : [];
    const cold = new Map(found.map(({ key, value }) => [key, value]));
    return keys.map((key, index) => hot[index] ?? cold.get(key) ?? NOTHING);
  }

  /** Makes one of the script's calls that read and then write. `keysRead` names all that it may read. */
  private async change<Answer>(
    name: string,
    space: string,
    words: Argument[],
    keysRead: () => RowKey[],
  ): Promise<Answer> {
    for (;;) {
      const { spilled, firstFrozenAt } = this.known;
      const cold = spilled > 0 ? await this.cold.find(space, keysRead(), firstFrozenAt) : [];
      const answer = await this.store.write<Answer>([name, space, spilled, ...wordsOf(cold), ...words]);
      if (!Buffer.isBuffer(answer) || String(answer) !== STALE) {
        this.spill?.spiller?.wrote();
        return answer;
      }
      this.known = await readGenerations(this.store);
    }
  }
}
