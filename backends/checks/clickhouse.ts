import { migrations } from '../../schemas/migrations.ts';
import type { RetentionSettings } from '../../schemas/settings/retention.ts';
import { QueryError } from '../clickhouse/engine.ts';
import { retentionChanges, TABLE_ENGINES, type TableEngine } from '../clickhouse/retention.ts';
import { openServerEngine } from '../clickhouse/server-engine.ts';
import { type Diagnosis, diagnoseRoom, ok, problem, warning } from './diagnosis.ts';

const RUN_INIT = 'Run weir init, or give an administrator the output of weir init --print.';

/** Reads a missing table, or one that the user may not see, as empty. */
function noRows(error: unknown): never[] {
  if (error instanceof QueryError && /^(UNKNOWN_DATABASE|UNKNOWN_TABLE|ACCESS_DENIED)$/.test(error.type)) return [];
  throw error;
}

export async function checkClickHouse(url: string, database: string, kept: RetentionSettings): Promise<Diagnosis[]> {
  const engine = await openServerEngine(url, database);
  const select = <Row>(sql: string): Promise<Row[]> =>
    engine.run({ sql, format: 'JSON', settings: {} }).then((output) => JSON.parse(String(output)).data, noRows);
  try {
    const applied = (await select<{ version: number }>('SELECT version FROM schema_migrations')).map((r) => r.version);
    const known = migrations.map(({ version }) => version);
    const pending = known.filter((version) => !applied.includes(version));
    const found = [ok(`${engine.name} answers.`)];
    if (applied.some((version) => !known.includes(version)))
      found.push(problem(`The database ${database} was written by a newer Weir.`, 'Upgrade Weir.'));
    if (pending.length > 0)
      found.push(warning(`The database ${database} lacks ${pending.length} of ${known.length} migrations.`, RUN_INIT));
    else if (retentionChanges(kept, await select<TableEngine>(TABLE_ENGINES)).length > 0)
      found.push(warning("The tables' retention differs from the settings.", 'Run weir init.'));
    const disks = await select<{ name: string; free_space: string }>('SELECT name, free_space FROM system.disks');
    return [...found, ...disks.map(({ name, free_space }) => diagnoseRoom(`Its disk "${name}"`, Number(free_space)))];
  } finally {
    await engine.close();
  }
}
