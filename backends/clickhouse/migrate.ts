import type { Migration } from '../../schemas/migrations.ts';
import { WeirError } from '../../support/errors.ts';
import { refuseNewerFormat } from '../stored-format.ts';
import { type Engine, isOutage, QueryError } from './engine.ts';

export const MIGRATIONS_TABLE = `CREATE TABLE IF NOT EXISTS schema_migrations (
    version UInt32,
    name String,
    applied_at DateTime64(3, 'UTC') DEFAULT now64(3)
  ) ENGINE = ReplacingMergeTree ORDER BY version`;

/**
 * Applies the migrations that the database lacks; when it lacks none, that costs one query and needs no right to write.
 * There is no lock: each statement is safe to run twice, and a migration is recorded only after all of its have run.
 */
export async function migrate(engine: Engine, migrations: readonly Migration[]): Promise<void> {
  const run = (sql: string) => engine.run({ sql, format: 'TabSeparated', settings: {} });

  async function readApplied(): Promise<number[]> {
    try {
      return (String(await run('SELECT version FROM schema_migrations')).match(/\d+/g) ?? []).map(Number);
    } catch (error) {
      if (!(error instanceof QueryError && ['UNKNOWN_DATABASE', 'UNKNOWN_TABLE'].includes(error.type))) throw error;
      if (error.type === 'UNKNOWN_DATABASE') await engine.createDatabase();
      await run(MIGRATIONS_TABLE);
      return [];
    }
  }

  try {
    const applied = await readApplied();
    const known = migrations.map(({ version }) => version);
    refuseNewerFormat(`The database of ${engine.name}`, Math.max(0, ...applied), Math.max(0, ...known));
    for (const { version, name, statements } of migrations.toSorted((a, b) => a.version - b.version)) {
      if (applied.includes(version)) continue;
      for (const statement of statements) await run(statement);
      await engine.insert('schema_migrations', JSON.stringify({ version, name }), {});
    }
  } catch (error) {
    const isLasting = error instanceof QueryError && !isOutage(error);
    throw isLasting ? new WeirError(`Cannot set up ${engine.name}: ${error.message}`) : error;
  }
}
