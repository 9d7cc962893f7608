import { GroupCommit } from '../group-commit.ts';
import { refuseOtherPartitions } from '../stored-format.ts';
import { type Database, explainLevelError, writeBatch } from './database.ts';
import { KIND, keyOf } from './keys.ts';

export interface Step<Answer> {
  /** The keys that `run` gets or sets. All of a transaction's are fetched together, off the main thread. */
  keys?: Buffer[];
  /** Ranges, by name, that `run` scans. A scan cannot see the transaction's own writes, so it may have to wait a transaction. */
  scans?: string;
  weight?: number;
  /** Does all its reading and writing before it returns. It fails by returning an error, before any write. */
  run(transaction: Transaction): Answer | Promise<Answer> | Error;
}

/** The writes of several steps, which reach the database together. Each step sees those before it. */
export class Transaction {
  readonly writes: ({ type: 'put'; key: Buffer; value: Buffer } | { type: 'del'; key: Buffer })[] = [];
  /** The ranges that have been written to. */
  readonly changed = new Set<string>();

  constructor(private readonly values: Map<string, Buffer | undefined>) {}

  get(key: Buffer): Buffer | undefined {
    return this.values.get(key.toString('latin1'));
  }

  /** Whether the key was found at the start, or has been set or deleted since. */
  has(key: Buffer): boolean {
    return this.values.has(key.toString('latin1'));
  }

  /** Undefined deletes the key. */
  set(key: Buffer, value: Buffer | undefined): void {
    this.values.set(key.toString('latin1'), value);
    this.write(key, value);
  }

  /** As `set`, for a key that no step gets. */
  write(key: Buffer, value: Buffer | undefined): void {
    this.writes.push(value ? { type: 'put', key, value } : { type: 'del', key });
  }
}

/** Gives LevelDB what it lacks: steps that read and write atomically, in order. */
export class LevelStore {
  private readonly batches = new GroupCommit<Step<unknown>>((steps) => this.run(steps));
  private failure: Error | undefined;

  constructor(readonly db: Database) {}

  step<Answer>(step: Step<Answer>): Promise<Answer> {
    return this.batches.submit(step, step.weight ?? step.keys?.length);
  }

  /** Records the bus's partition count the first time, and refuses another from then on. */
  async pinPartitions(partitions: number): Promise<void> {
    const key = keyOf(KIND.meta, 0, 'partitions');
    const found = await this.step({
      keys: [key],
      run(transaction) {
        if (!transaction.get(key)) transaction.set(key, Buffer.from(String(partitions)));
        return Number(String(transaction.get(key)));
      },
    });
    refuseOtherPartitions(this.db.location, found, partitions);
  }

  drained(): Promise<void> {
    return this.batches.drained();
  }

  private async run(steps: Step<unknown>[]): Promise<unknown[]> {
    if (this.failure) throw this.failure;
    try {
      const transaction = await this.begin(steps.flatMap((step) => step.keys ?? []));
      const answers: unknown[] = [];
      for (const step of steps) {
        if (step.scans !== undefined && transaction.changed.has(step.scans)) break;
        answers.push(step.run(transaction));
      }
      return (await Promise.all([Promise.all(answers), this.commit(transaction)]))[0];
    } catch (error) {
      // What is kept in memory may now be ahead of the disk. Only opening the database again mends that.
      this.failure = explainLevelError(this.db.location, error);
      throw this.failure;
    }
  }

  private async begin(keys: Buffer[]): Promise<Transaction> {
    const found = keys.length > 0 ? await this.db.getMany(keys) : [];
    const values = new Map<string, Buffer | undefined>();
    keys.forEach((key, index) => {
      if (found[index]) values.set(key.toString('latin1'), found[index]);
    });
    return new Transaction(values);
  }

  private async commit({ writes }: Transaction): Promise<void> {
    if (writes.length > 0) await writeBatch(this.db, writes);
  }
}
