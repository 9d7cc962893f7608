import type { Command } from 'commander';
import { WeirError } from '../../support/errors.ts';
import { counted } from '../format.ts';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, withCommonOptions, withSettings } from '../options.ts';
import { terminal } from '../terminal.ts';

async function runRecurate({ dryRun, ...flags }: Flags): Promise<void> {
  const signal = interruption();
  const options = await optionsFrom(flags);
  const { recurate } = await import('../../api/recurate.ts');
  const { examples, ...result } = await recurate({ ...options, dryRun: Boolean(dryRun), signal });
  const { job, judged, withdrawn, restored, changed, failed, withoutText, documents, queued } = result;
  const { info } = terminal.log;
  if (dryRun) for (const { kind, url, verdict } of examples) info(`${url} would be ${kind} (${verdict})`);
  const changes = `${withdrawn} ${dryRun ? 'would be ' : ''}withdrawn, ${restored} restored and ${changed} changed`;
  const corpus = `The corpus ${dryRun ? 'would have' : 'has'} ${counted(documents, 'document')}.`;
  info(`Job ${job}: of ${counted(judged, 'stored page')}, ${changes}. ${corpus}`, { ...result });
  if (withoutText > 0) info(`Dropped pages that no longer have their text, and were not judged: ${withoutText}.`);
  if (queued > 0)
    info(
      `${counted(queued, 'URL')} within the job's scope ${dryRun ? 'would be' : 'are now'} queued, for weir crawl to fetch.`,
    );
  if (flags.out && !signal.aborted) info(`Wrote ${counted(documents, 'document')} to ${flags.out}.`);
  if (signal.aborted) throw new WeirError('interrupted. Run it again to do the rest');
  if (failed > 0) throw new WeirError(`a step or a model failed on ${counted(failed, 'page')}, left unchanged`);
}

export function recurateCommand(program: Command): void {
  withSettings(withCommonOptions(program.command('recurate')), 'Corpus', 'out', 'steps', 'threads')
    .description("apply today's filters, scores, masks and scope to what a job has stored, with no fetching")
    .option('--job <name>', 'the job whose pages are judged again (default: default)')
    .option('--dry-run', 'say what would change, and change nothing')
    .action(runRecurate);
}
