import { WeirError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import { type ClaimRow, ROW_KINDS } from '../claims.ts';
import { isOutage } from '../clickhouse/engine.ts';
import { GroupCommit } from '../group-commit.ts';
import { ID_BYTES } from '../holders.ts';
import { OutageRetrier } from '../outages.ts';
import { rowBatchesOf } from '../row-batches.ts';
import type { Warehouse } from '../warehouse.ts';

/** Keys are written into the statement, of which ClickHouse reads 256 KB. */
const KEYS_PER_QUERY = 5_000;

/** A copy is looked up by its owner alone, which finds all of that owner's. */
export type RowKey = Pick<ClaimRow, 'kind' | 'key'>;

interface Lookup {
  space: string;
  keys: string[];
  /** Rows from before this belong to a Redis that has since been emptied. */
  since: number;
}

interface StoredRow {
  space: string;
  /** The first letter of its kind, and its key. */
  key: string;
  /** A copy's own id. */
  id: string;
  /** In base64. */
  value: string;
}

const storedKeyOf = ({ kind, key }: RowKey): string => kind[0] + (kind === 'copy' ? key.slice(0, 2 * ID_BYTES) : key);

const rowOf = ({ space, key, id, value }: StoredRow): ClaimRow => ({
  kind: ROW_KINDS.find((kind) => kind[0] === key[0]) as ClaimRow['kind'],
  space,
  key: key.slice(1) + id,
  value: Buffer.from(value, 'base64'),
});

/** The claims that have left Redis, in the warehouse. Of two rows with one key, the one that was frozen later counts. */
export class SpilledClaims {
  private readonly lookups = new GroupCommit<Lookup>((lookups) => this.findAll(lookups));
  private readonly retrier: OutageRetrier;
  private hasFoundRows = false;

  constructor(
    private readonly warehouse: Warehouse,
    log: Log,
  ) {
    this.retrier = new OutageRetrier({ server: 'The spilled part of the claims', isTransient: isOutage, log });
  }

  write(rows: ClaimRow[], frozenAt: number): Promise<void> {
    const stored = rows.map((row) => ({
      space: row.space,
      key: storedKeyOf(row),
      id: row.kind === 'copy' ? row.key.slice(2 * ID_BYTES) : '',
      value: row.value.toString('base64'),
      frozen_at: frozenAt,
    }));
    return this.warehouse.insert('spilled_claims', stored);
  }

  /** The rows that have these keys. Calls that overlap share a query, and end in their order. */
  find(space: string, keys: RowKey[], since: number): Promise<ClaimRow[]> {
    return this.lookups.submit({ space, keys: keys.map(storedKeyOf), since }, keys.length);
  }

  async *dump(since: number): AsyncGenerator<ClaimRow[]> {
    await this.ensureHasRows(since);
    const sql = 'SELECT space, key, id, value FROM spilled_claims FINAL WHERE frozen_at >= {since:UInt64}';
    for await (const rows of rowBatchesOf<StoredRow>(this.warehouse, sql, { since })) yield rows.map(rowOf);
  }

  async deleteBefore(since: number): Promise<void> {
    const old = `FROM spilled_claims WHERE frozen_at < ${since}`;
    if ((await this.select(`SELECT 1 ${old} LIMIT 1`)).length > 0) await this.select(`DELETE ${old}`);
  }

  close(): void {
    this.retrier.stop();
  }

  private select<Row>(...query: Parameters<Warehouse['select']>): Promise<Row[]> {
    return this.retrier.run(() => this.warehouse.select<Row>(...query));
  }

  /** Another warehouse would answer that nothing is claimed, and let every duplicate in. */
  private async ensureHasRows(since: number): Promise<void> {
    this.hasFoundRows ||=
      (await this.select(`SELECT 1 FROM spilled_claims WHERE frozen_at >= ${since} LIMIT 1`)).length > 0;
    if (!this.hasFoundRows)
      throw new WeirError(
        "The crawl's older claims are not in the warehouse. WEIR_CLICKHOUSE must name the crawl's own.",
      );
  }

  private async findAll(lookups: Lookup[]): Promise<ClaimRow[][]> {
    const since = Math.max(...lookups.map((lookup) => lookup.since));
    await this.ensureHasRows(since);
    const found = new Map<string, ClaimRow[]>();
    for (const space of new Set(lookups.map((lookup) => lookup.space))) {
      const keys = [...new Set(lookups.flatMap((lookup) => (lookup.space === space ? lookup.keys : [])))];
      while (keys.length > 0) {
        // Keys hold only digits, letters and a minus sign.
        const rows = await this.select<StoredRow>(
          `SELECT space, key, id, argMax(spilled.value, frozen_at) AS value FROM spilled_claims AS spilled
           WHERE space = {space:String} AND key IN ('${keys.splice(0, KEYS_PER_QUERY).join("','")}') AND frozen_at >= ${since}
           GROUP BY space, key, id`,
          { space },
        );
        for (const row of rows)
          found.set(`${space} ${row.key}`, [...(found.get(`${space} ${row.key}`) ?? []), rowOf(row)]);
      }
    }
    return lookups.map(({ space, keys }) => keys.flatMap((key) => found.get(`${space} ${key}`) ?? []));
  }
}
