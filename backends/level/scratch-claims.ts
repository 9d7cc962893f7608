import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Claims } from '../claims.ts';
import { type Database, openDatabase } from './database.ts';
import { LevelClaims } from './level-claims.ts';
import { LevelStore } from './level-store.ts';

/** Lends an empty database in the temporary folder. */
export async function withScratchDatabase<Result>(use: (db: Database) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'weir-scratch-'));
  try {
    // No other process can hold a folder that was just made.
    const db = (await openDatabase(folder)) as Database;
    return await use(db).finally(() => db.close());
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Lends empty claims on disk, for a trial that must leave the real ones alone. */
export const withScratchClaims = <Result>(use: (claims: Claims) => Promise<Result>): Promise<Result> =>
  withScratchDatabase((db) => use(new LevelClaims(new LevelStore(db))));
