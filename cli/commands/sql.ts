import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { UsageError } from '../../support/errors.ts';
import { printable } from '../../support/plain-text.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';

/** ClickHouse's names for what is wrong with the query itself. */
const MISTAKE = /\((?:SYNTAX_ERROR|UNKNOWN_(?:FORMAT|TABLE|IDENTIFIER|FUNCTION))\)$/;

/** Crawled text may hold a terminal's escape codes. */
async function* forTerminal(output: AsyncIterable<Buffer>): AsyncIterable<string> {
  for await (const piece of Readable.from(output, { objectMode: false }).setEncoding('utf8'))
    yield printable(piece, '\n\t');
}

async function runSql(query: string, { format, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const sql = query === '-' ? await text(process.stdin) : query;
  const { withSession } = await import('../../api/session.ts');
  const { isTTY } = process.stdout;
  const chosen = String(format ?? (isTTY ? 'PrettyCompactNoEscapes' : 'TabSeparated'));
  await withSession(options, 'reader', ({ backends }) => {
    const output = backends.warehouse.stream(sql, chosen);
    return pipeline(isTTY ? forTerminal(output) : output, process.stdout, { end: false });
  }).catch((error) => {
    throw MISTAKE.test(error?.message) ? new UsageError(error.message) : error;
  });
}

export function sqlCommand(program: Command): void {
  withCommonOptions(program.command('sql'))
    .description('query the corpus and the record of the crawl, also while it runs')
    .argument('<query>', 'ClickHouse SQL, or - to read it from standard input')
    .option(
      '--format <name>',
      'a ClickHouse format, such as JSONEachRow or CSV (default: a table on a terminal, else TSV)',
    )
    .action(runSql);
}
