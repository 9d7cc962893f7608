import type { Command } from 'commander';
import type { InitPlan } from '../../api/init.ts';
import { counted } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const scriptOf = ({ topics, tables }: InitPlan): string =>
  [
    '# Kafka',
    ...topics,
    '',
    '# ClickHouse',
    "clickhouse-client --multiquery <<'SQL'",
    ...tables.map((statement) => `${statement};`),
    'SQL',
  ].join('\n');

async function runInit({ print: onlyPrint, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { init, initPlan } = await import('../../api/init.ts');
  if (onlyPrint) return print(scriptOf(initPlan(options)));
  const { namespace, partitions, retentionChanges } = await init(options);
  for (const statement of retentionChanges) print(statement);
  print(`The topics and tables of "${namespace}" are ready, with ${counted(partitions, 'partition')}.`);
}

export function initCommand(program: Command): void {
  withCommonOptions(program.command('init'))
    .description("create the topics and tables, and apply the tables' retention")
    .option('--print', 'change nothing, and print the commands for an administrator')
    .action(runInit);
}
