// npm run docs
// Writes docs/exit-statuses.md's table from the list of exit statuses. A test checks that the page is up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const PAGE = new URL('../docs/exit-statuses.md', import.meta.url);
const MARK = '<!-- The rest is written by `npm run docs`. -->';

export const exitStatusesPage = (statuses) =>
  [
    readFileSync(PAGE, 'utf8').split(MARK)[0] + MARK,
    '',
    '| Status | Meaning |',
    '| --- | --- |',
    ...Object.values(statuses).map(({ status, meaning }) => `| ${status} | ${meaning} |`),
    '',
  ].join('\n');

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { EXIT_STATUSES } = await import('../dist/cli/exit-statuses.js');
  writeFileSync(PAGE, exitStatusesPage(EXIT_STATUSES));
}
