import { once } from 'node:events';
import type { Command } from 'commander';
import { EXIT_STATUSES } from '../exit-statuses.ts';
import { type Flags, optionsFrom, withCorpusOptions, withSettings } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runExtract(files: string[], { url, ...flags }: Flags & { url?: string }): Promise<void> {
  const options = await optionsFrom(flags);
  const { extract, UNREADABLE_FILE } = await import('../../api/extract.ts');
  for await (const result of extract(files, { ...options, url })) {
    const { verdict, file, detail = file } = result;
    if (verdict === UNREADABLE_FILE || verdict === 'failed') {
      terminal.log.error(verdict === 'failed' ? `cannot fetch ${file}: ${detail}` : detail);
      process.exitCode = EXIT_STATUSES.failed.status;
    }
    if (!process.stdout.write(`${JSON.stringify(result)}\n`)) await once(process.stdout, 'drain');
  }
}

export function extractCommand(program: Command): void {
  withSettings(withCorpusOptions(program.command('extract')), 'allowNet', 'userAgent', 'maxRate', 'timeout')
    .description("print each page's text and verdict as a line of JSON")
    .argument('<file|url...>', 'URLs, files in any format that Weir reads, or folders; - for standard input')
    .option('--url <url>', 'where the saved pages came from, for block lists and item rules')
    .option('--config <file>', 'settings file (default: weir.yaml if present)')
    .option('--job <name>', "use this job's section of the settings file")
    .action(runExtract);
}
