import {
  AGE_COLUMNS,
  AGING_TABLES,
  type AgingTable,
  type RetentionSettings,
} from '../../schemas/settings/retention.ts';

/** A table's `engine_full` in `system.tables`, which spells out its TTL rules and its settings. */
export interface TableEngine {
  name: string;
  engine: string;
}

export const TABLE_ENGINES = 'SELECT name, engine_full AS engine FROM system.tables WHERE database = currentDatabase()';

/** Spelt as ClickHouse prints them, so that they can be compared with what a table has. */
function rulesOf(table: AgingTable, { keep, coldAfter, coldVolume }: RetentionSettings): string {
  const rule = (ageMs = Infinity, action = '') =>
    ageMs < Infinity ? `toDateTime(${AGE_COLUMNS[table]}) + toIntervalSecond(${Math.ceil(ageMs / 1000)})${action}` : [];
  return [rule(coldAfter[table], ` TO VOLUME '${coldVolume}'`), rule(keep[table])].flat().join(', ');
}

/**
 * The statements that bring tables into line with the settings. A table that the settings do not name is left alone,
 * and so is one that is in line, since a change of rules makes ClickHouse read the whole table.
 */
export function retentionChanges(settings: RetentionSettings, engines: TableEngine[]): string[] {
  const { keep, coldAfter, storagePolicy } = settings;
  return AGING_TABLES.filter((table) => table in keep || table in coldAfter).flatMap((table) => {
    const stored = `${table}_rows`;
    const engine = engines.find(({ name }) => name === stored)?.engine ?? '';
    const present = / TTL (.*?)(?: SETTINGS .*)?$/.exec(engine)?.[1] ?? '';
    const wanted = rulesOf(table, settings);
    const policy = `storage_policy = '${storagePolicy}'`;
    const changes = [];
    if (storagePolicy && table in coldAfter && !engine.includes(policy)) changes.push(`MODIFY SETTING ${policy}`);
    if (wanted !== present) changes.push(wanted ? `MODIFY TTL ${wanted}` : 'REMOVE TTL');
    return changes.map((change) => `ALTER TABLE ${stored} ${change}`);
  });
}
