import type { Summary } from '../api/summary.ts';
import { isOptOut } from '../schemas/verdicts.ts';
import { counted, formatCount, formatDuration } from './format.ts';
import { terminal } from './terminal.ts';

function headline({ ending, state, queued, retrying, seconds, whyNothing }: Summary): string {
  const took = formatDuration(seconds);
  const left = `${counted(queued + retrying, 'URL')} queued`;
  // A run that was cut short may not have queued its seeds or its last links yet, so its job can look done.
  if (ending !== 'done') {
    const resume = state === 'limited' ? 'Raise the page limit to go on' : 'Run it again to resume';
    return `${ending === 'interrupted' ? 'Interrupted' : 'Reached the time limit'} after ${took}, with ${left}. ${resume}.`;
  }
  if (state === 'done') return whyNothing ? `Ended after ${took}, with nothing fetched.` : `Done in ${took}.`;
  if (state === 'held')
    return `Ended after ${took}, with ${left} on hosts that ask for a long wait. Run it again after that.`;
  if (state === 'paused') return `The job is paused, with ${left}.`;
  return `Reached the page limit after ${took}, with ${left}. Raise the limit to go on.`;
}

function describeRun({ fetched, kept, withdrawn, restored, changed }: Summary['thisRun']): string {
  const stored = Object.entries({
    'taken out of the corpus': withdrawn,
    'put into the corpus': restored,
    rewritten: changed,
  })
    .filter(([, pages]) => pages > 0)
    .map(([what, pages]) => `${formatCount(pages)} ${what}`);
  const applied = stored.length > 0 ? ` Stored pages, under the new settings: ${stored.join(', ')}.` : '';
  return `This run: ${counted(fetched, 'URL')} fetched, ${formatCount(kept)} kept.${applied}`;
}

export function logSummary(summary: Summary): void {
  const { job, fetched, documents, verdicts, out, outOfScope, next } = summary;
  terminal.showProgress('');
  const { info, warn } = terminal.log;
  info(headline(summary), { ...summary });
  if (summary.resumed) info(describeRun(summary.thisRun));
  info(`Job ${job}: ${counted(fetched, 'URL')} fetched, ${counted(documents, 'document')} in the corpus.`);
  logVerdicts(verdicts);
  if (outOfScope.urls > 0)
    info(`Out of scope: ${counted(outOfScope.urls, 'linked URL')}, such as ${outOfScope.example}`);
  if (out) info(`Wrote ${counted(documents, 'document')} to ${out}.`);
  if (fetched > 0 && documents === 0 && !verdicts.items) warn('The corpus is empty: no page was kept.');
  for (const warning of summary.warnings) warn(warning);
  for (const { purpose, command } of next) info(`To ${purpose}: ${command}`);
}

export function logVerdicts(verdicts: Summary['verdicts']): void {
  const listed = (wanted: (verdict: string) => boolean) =>
    Object.entries(verdicts)
      .filter(([verdict]) => wanted(verdict))
      .map(([verdict, urls]) => `${formatCount(urls)} ${verdict}`)
      .join(', ');
  const withheld = listed(isOptOut);
  const others = listed((verdict) => !isOptOut(verdict) && !['kept', 'items', 'failed'].includes(verdict));

  const { info } = terminal.log;
  if (verdicts.items)
    info(`${counted(verdicts.items, 'page')} gave items and no document. See: weir sql "SELECT * FROM items"`);
  if (others) info(`Not kept: ${others}.`);
  if (withheld) info(`Withheld because their sites opted out: ${withheld}.`);
  if (verdicts.failed)
    info(`${counted(verdicts.failed, 'URL')} failed. See: weir sql "SELECT url, reason, detail FROM dead_letters"`);
}
