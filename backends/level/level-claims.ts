import {
  type Claim,
  type ClaimRow,
  type Claims,
  type Conflict,
  type Copy,
  type Holder,
  MAX_COPIES,
  type Owner,
  ROW_KINDS,
} from '../claims.ts';
import { unpackHolders, withHolder, withoutHolder } from '../holders.ts';
import { KIND, keyOf, rangeOf } from './keys.ts';
import {
  claimKeys,
  copyKey,
  ID_LENGTH,
  KIND_OF_ROW,
  keyOfRow,
  passageKey,
  recordKey,
  rowOf,
} from './level-claim-keys.ts';
import type { LevelStore, Transaction } from './level-store.ts';
import { scan, scanInBatches } from './scan.ts';

const FORMAT_KEY = keyOf(KIND.meta, 0, 'format');

function free(transaction: Transaction, owner: Buffer, keys: Buffer[]): void {
  for (const key of keys) if (transaction.get(key)?.equals(owner)) transaction.set(key, undefined);
}

export class LevelClaims implements Claims {
  private format: Promise<string>;

  /** Must be made before the store's partitions are pinned: a store that has those and no format is of format 1. */
  constructor(private readonly store: LevelStore) {
    const [format, partitions] = [FORMAT_KEY, keyOf(KIND.meta, 0, 'partitions')];
    this.format = store.step({
      keys: [format, partitions],
      run(transaction) {
        if (!transaction.get(format)) transaction.set(format, Buffer.from(transaction.get(partitions) ? '1' : '2'));
        return String(transaction.get(format));
      },
    });
    // The store gives the same failure to every later step.
    this.format.catch(() => {});
  }

  claim(claims: Claim[]): Promise<(Conflict | null)[]> {
    return Promise.all(claims.map((claim) => this.decide(claim)));
  }

  async release(claims: Claim[]): Promise<void> {
    await Promise.all(
      claims.map(({ space, owner, fingerprints }) => {
        const keys = claimKeys(space, fingerprints);
        return this.store.step({ keys, run: (transaction) => free(transaction, Buffer.from(owner, 'hex'), keys) });
      }),
    );
  }

  ownersOf(space: string, fingerprints: bigint[]): Promise<(string | null)[]> {
    const keys = claimKeys(space, fingerprints);
    return this.store.step({
      keys,
      run: (transaction) => keys.map((key) => transaction.get(key)?.toString('hex') ?? null),
    });
  }

  records(owners: Owner[]): Promise<(Buffer | null)[]> {
    const keys = owners.map(recordKey);
    return this.store.step({ keys, run: (transaction) => keys.map((key) => transaction.get(key) ?? null) });
  }

  holders(space: string, passages: bigint[]): Promise<Holder[][]> {
    const keys = passages.map((key) => passageKey(space, key));
    return this.store.step({ keys, run: (transaction) => keys.map((key) => unpackHolders(transaction.get(key))) });
  }

  async copiesOf(owner: Owner): Promise<Copy[]> {
    const rows = await scan(this.store.db, { gte: copyKey(owner, ''), lt: copyKey(owner, '~'), limit: MAX_COPIES });
    return rows.map(([key, value]) => ({ id: key.toString('latin1', key.length - ID_LENGTH), value }));
  }

  removeCopies(owner: Owner, copies: Copy[]): Promise<void> {
    const filed = copies.map(({ id, value }) => ({ key: copyKey(owner, id), value }));
    return this.store.step({
      keys: filed.map(({ key }) => key),
      run(transaction) {
        for (const { key, value } of filed) if (transaction.get(key)?.equals(value)) transaction.set(key, undefined);
      },
    });
  }

  async predatesRecords(): Promise<boolean> {
    return (await this.format) === '1';
  }

  async markPredatesRecords(): Promise<void> {
    await this.store.step({ run: (transaction) => transaction.set(FORMAT_KEY, Buffer.from('1')) });
    this.format = Promise.resolve('1');
  }

  async *dump(): AsyncGenerator<ClaimRow[]> {
    for (const kind of ROW_KINDS) {
      for await (const rows of scanInBatches(this.store.db, rangeOf(KIND_OF_ROW[kind])))
        yield rows.map(([key, value]) => rowOf(kind, key, value));
    }
  }

  load(rows: ClaimRow[]): Promise<void> {
    return this.store.step({
      weight: rows.length,
      run(transaction) {
        for (const row of rows) transaction.set(keyOfRow(row), row.value.length > 0 ? row.value : undefined);
      },
    });
  }

  close(): Promise<void> {
    return this.store.drained();
  }

  private decide(claim: Claim): Promise<Conflict | null> {
    const { space, record, copy } = claim;
    const owner = Buffer.from(claim.owner, 'hex');
    const [earlier, wanted] = [claimKeys(space, claim.earlier ?? []), claimKeys(space, claim.fingerprints)];
    const left = (claim.earlierPassages ?? []).map((key) => passageKey(space, key));
    const joined = (claim.passages ?? []).map(({ key, note }) => ({ key: passageKey(space, key), note }));
    return this.store.step({
      keys: [...earlier, ...wanted, ...left, ...joined.map(({ key }) => key)],
      run(transaction) {
        free(transaction, owner, earlier);
        for (const key of left) transaction.set(key, withoutHolder(transaction.get(key), owner));
        const holders = wanted.map((key) => transaction.get(key));
        const index = holders.findIndex((holder) => holder && !holder.equals(owner));
        const holder = holders[index]?.toString('hex');
        if (record) transaction.set(recordKey(claim), holder ? record.refused : record.granted);
        if (holder && copy) transaction.set(copyKey({ space, owner: holder }, claim.owner), copy);
        if (holder) return { owner: holder, index };
        for (const key of wanted) transaction.set(key, owner);
        for (const { key, note } of joined) transaction.set(key, withHolder(transaction.get(key), owner, note));
        return null;
      },
    });
  }
}
