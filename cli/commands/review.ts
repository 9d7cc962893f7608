import { Argument, type Command } from 'commander';
import type { HeldPage } from '../../api/review.ts';
import { UsageError, WeirError } from '../../support/errors.ts';
import { printable } from '../../support/plain-text.ts';
import { counted, formatTable } from '../format.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print, terminal } from '../terminal.ts';

const LISTED = 100;
const TITLE_WIDTH = 50;
const DONE = { accept: 'Accepted', reject: 'Rejected', undo: 'Undid the decision on' };

type Action = 'list' | 'show' | 'accept' | 'reject' | 'undo';
type ReviewFlags = Flags & { host?: string; rule?: string; all?: boolean; json?: boolean };

const measured = ({ value }: HeldPage): string => (value === null ? '-' : String(Number(value.toPrecision(3))));

function describe(pages: HeldPage[], action: Action): string {
  if (pages.length === 0) return 'No such page is held for review.';
  if (action === 'show')
    return pages
      .map(({ url, doubt, title, text }) => printable(`${url}\n${doubt}\n${title}\n\n${text}`, '\n\t'))
      .join('\n\n');
  const table = formatTable(
    ['URL', 'JOB', 'DOUBT', 'MEASURED', 'TITLE'],
    pages.map((page) => [page.url, page.job, page.doubt, measured(page), page.title.slice(0, TITLE_WIDTH)]),
  );
  return pages.length < LISTED ? table : `${table}\nThese are the oldest ${LISTED}.`;
}

async function runReview(
  action: Action,
  urls: string[],
  { host, rule, all, json, ...flags }: ReviewFlags,
): Promise<void> {
  const options = { ...(await optionsFrom(flags)), host, rule, urls };
  const { heldPages, review } = await import('../../api/review.ts');
  if (action === 'list' || action === 'show') {
    const pages = await heldPages({ ...options, limit: LISTED });
    return print(json ? JSON.stringify(pages) : describe(pages, action));
  }
  if (!(urls.length > 0 || host || rule || flags.job || all))
    throw new UsageError(`choose the pages to ${action}: give URLs, --host, --rule, --job or --all`);
  const decided = await review(action, options);
  if (action === 'accept' && (await heldPages({ ...options, limit: 1 })).length > 0)
    terminal.log.info('Block pages have no text to accept. To fetch them again: weir retry --cause block-page');
  else if (decided === 0 && urls.length > 0)
    throw new WeirError(action === 'undo' ? 'no such page has a decision to undo' : 'no such page is held for review');
  print(`${DONE[action]} ${counted(decided, 'page')}.`);
}

export function reviewCommand(program: Command): void {
  withCommonOptions(program.command('review'))
    .description('list, show, accept or reject the pages that a filter was unsure of, or undo a decision')
    .addArgument(new Argument('[action]').choices(['list', 'show', 'accept', 'reject', 'undo']).default('list'))
    .argument('[url...]')
    .option('--host <host>', 'those of this host, or of *.example.org')
    .option('--rule <rule>', 'those that this rule held, such as too-short')
    .option('--job <name>', 'those of this job')
    .option('--all', 'all of them')
    .option('--json', 'print the pages as JSON, with their text')
    .action(runReview);
}
