import { type BatchOperation, ClassicLevel } from 'classic-level';
import { memoryBudgetOf } from '../../control/budget.ts';
import { messageOf, WeirError } from '../../support/errors.ts';
import { isDiskFull, noRoomLeft } from '../disk-full.ts';

/** Shared by the bus, the frontier and the claims: with one write-ahead log, a crash leaves a consistent prefix. */
export type Database = ClassicLevel<Buffer, Buffer>;

const MIB = 1024 * 1024;
const TABLE_BYTES = 4 * MIB;
/** LevelDB sets this many of its open files aside for its logs. */
const OTHER_FILES = 10;

/** Undefined while another holds the database's file lock. */
export async function openDatabase(path: string, memoryLimit?: number): Promise<Database | undefined> {
  const { writeBufferBytes, mappedBytes } = memoryBudgetOf({ memoryLimit });
  const db: Database = new ClassicLevel(path, {
    keyEncoding: 'buffer',
    valueEncoding: 'buffer',
    writeBufferSize: writeBufferBytes,
    cacheSize: 8 * MIB,
    maxFileSize: TABLE_BYTES,
    // LevelDB maps each open table into memory. It allows itself 64 at least, and its default would take gigabytes.
    maxOpenFiles: OTHER_FILES + Math.ceil(mappedBytes / TABLE_BYTES),
  });
  try {
    await db.open();
    return db;
  } catch (error) {
    const cause = (error instanceof Error && error.cause) || error;
    if (cause instanceof Error && 'code' in cause && cause.code === 'LEVEL_LOCKED') return undefined;
    throw explainLevelError(path, cause);
  }
}

const writeFailures = new WeakMap<Database, WeirError>();

/**
 * A failed write can leave half a record in LevelDB's log, which would take later records with it when the log is next
 * read. The bus, the frontier and the claims all write through here, so the failure of one stops them all.
 */
export async function writeBatch(db: Database, operations: BatchOperation<Database, Buffer, Buffer>[]): Promise<void> {
  if (writeFailures.has(db)) throw writeFailures.get(db);
  await db.batch(operations).catch((error: unknown) => {
    if (!writeFailures.has(db)) writeFailures.set(db, explainLevelError(db.location, error));
    throw writeFailures.get(db);
  });
}

export function explainLevelError(path: string, error: unknown): WeirError {
  if (error instanceof WeirError) return error;
  const message = messageOf(error);
  return isDiskFull(message) ? noRoomLeft(path) : new WeirError(`Cannot use ${path}: ${message}`);
}
