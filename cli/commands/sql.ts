import { text } from 'node:stream/consumers';
import type { Command } from 'commander';
import { UsageError } from '../../support/errors.ts';
import { printable } from '../../support/plain-text.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';

/** ClickHouse's names for what is wrong with the query itself. */
const MISTAKE = /^(?:SYNTAX_ERROR|UNKNOWN_(?:FORMAT|TABLE|IDENTIFIER|FUNCTION))$/;

async function runSql(query: string, { format, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const sql = query === '-' ? await text(process.stdin) : query;
  const { withSession } = await import('../../api/session.ts');
  const { isTTY } = process.stdout;
  const chosen = String(format ?? (isTTY ? 'PrettyCompactNoEscapes' : 'TabSeparated'));
  const output = await withSession(options, 'reader', ({ backends }) => backends.warehouse.render(sql, chosen)).catch(
    (error) => {
      throw MISTAKE.test(error?.type ?? '') ? new UsageError(error.message) : error;
    },
  );
  process.stdout.write(isTTY ? printable(output.toString(), '\n\t') : output);
}

export function sqlCommand(program: Command): void {
  withCommonOptions(program.command('sql'))
    .description('query the warehouse, also during a crawl')
    .argument('<query>', 'ClickHouse SQL, or - to read it from standard input')
    .option(
      '--format <name>',
      'a ClickHouse format, such as JSONEachRow or CSV (default: a table on a terminal, else TSV)',
    )
    .action(runSql);
}
