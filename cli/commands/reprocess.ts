import type { Command } from 'commander';
import { WeirError } from '../../support/errors.ts';
import { logVerdicts } from '../crawl-report.ts';
import { counted } from '../format.ts';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, withCommonOptions, withSettings } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runReprocess(files: string[], flags: Flags): Promise<void> {
  const signal = interruption();
  const options = await optionsFrom(flags);
  const { reprocess } = await import('../../api/reprocess.ts');
  const result = await reprocess(files, { ...options, signal });
  const { job, pages, skipped, damaged, documents, verdicts } = result;
  const { info } = terminal.log;
  info(`Job ${job}: ${counted(pages, 'page')} read, ${counted(documents, 'document')} in the corpus.`, { ...result });
  if (skipped > 0) info(`${counted(skipped, 'response')} held no page: redirects, errors or media.`);
  logVerdicts(verdicts);
  if (damaged > 0)
    info(
      `${counted(damaged, 'record')} could not be read. See: weir sql "SELECT url, reason, detail FROM dead_letters"`,
    );
  if (signal.aborted) throw new WeirError('interrupted. Run it again to read the rest');
  if (damaged > 0 && pages + skipped === 0) throw new WeirError('no record could be read');
}

export function reprocessCommand(program: Command): void {
  withSettings(withCommonOptions(program.command('reprocess')), 'Corpus', 'out', 'steps', 'threads')
    .description('build a corpus from WARC or ARC archives, with no fetching')
    .argument('<file...>', 'a WARC file, plain or gzipped, or a folder of them')
    .option('--job <name>', 'the job whose corpus takes the pages (default: default)')
    .action(runReprocess);
}
