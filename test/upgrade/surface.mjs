import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { addCommands } from '../../dist/cli/commands.js';
import { addSettingFlags } from '../../dist/cli/setting-flags.js';
import * as library from '../../dist/index.js';
import { catalogueOf } from '../../dist/schemas/settings/catalogue.js';
import { allSettings } from '../../dist/schemas/settings/settings.js';
import { allTopics } from '../../dist/schemas/topics.js';

function linesOf(command, parent) {
  const path = `${parent} ${command.name()}`;
  const flags = command.options.map(({ long, required }) => `${path} ${long}${required ? ' VALUE' : ''}`);
  return [path, ...flags, ...command.commands.flatMap((child) => linesOf(child, path))];
}

function exportedTypes() {
  const index = readFileSync(new URL('../../index.ts', import.meta.url), 'utf8');
  const lists = [...index.matchAll(/export (?:type )?\{([^}]*)\}/g)].flatMap(([, names]) => names.split(','));
  return lists.flatMap((entry) => /\w+$/.exec(entry.trim()) ?? []).filter((name) => !(name in library));
}

/** Each name that users can rely on, as a line. `env` must name the servers. */
export async function publicSurface(env) {
  const program = new Command('weir');
  addCommands(program);
  addSettingFlags(program);
  const columns = await library.query(
    `SELECT table, name, type FROM system.columns WHERE database = currentDatabase()
       AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase() AND engine = 'View')`,
    { env },
  );
  return [
    ...Object.keys(library).map((name) => `export ${name}`),
    ...exportedTypes().map((name) => `type ${name}`),
    ...linesOf(program, 'command'),
    ...catalogueOf(allSettings).map(({ name }) => `setting ${name}`),
    ...allTopics.map(({ name, kind }) => `topic ${name} ${kind}`),
    ...columns.map(({ table, name, type }) => `column ${table}.${name} ${type}`),
  ].sort();
}

/** Every version of each topic's Avro schema, oldest first. */
export const avroSchemas = () =>
  Object.fromEntries(
    allTopics.map(({ name, shape, earlier = [] }) => [name, [...earlier, shape].map((s) => s.schema)]),
  );
