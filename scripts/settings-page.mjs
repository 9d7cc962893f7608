// npm run docs
// Writes docs/settings.md's tables from the settings' own schemas. A test checks that the page is up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { catalogueOf } from '../dist/schemas/settings/catalogue.js';
import { jobSettings } from '../dist/schemas/settings/job.js';
import { workerSettings } from '../dist/schemas/settings/worker.js';

export const PAGE = new URL('../docs/settings.md', import.meta.url);
const MARK = '<!-- The rest is written by `npm run docs`. -->';

function shown(fallback) {
  const text = typeof fallback === 'string' ? fallback : JSON.stringify(fallback);
  return [undefined, '', '[]', '{}'].includes(text) ? '' : `\`${text}\``;
}

const table = (entries) => [
  '| Setting | Default | Meaning |',
  '| --- | --- | --- |',
  ...entries.map(({ name, fallback, description }) => `| \`${name}\` | ${shown(fallback)} | ${description} |`),
];

function chapter(title, schema) {
  const sections = new Map([['', []]]);
  for (const entry of catalogueOf(schema)) {
    const section = /^(\w+)\./.exec(entry.name)?.[1] ?? '';
    sections.set(section, [...(sections.get(section) ?? []), entry]);
  }
  return [...sections].flatMap(([name, entries]) => [
    name ? `### \`${name}\`` : `## ${title}`,
    '',
    ...table(entries),
    '',
  ]);
}

export const settingsPage = () =>
  [
    readFileSync(PAGE, 'utf8').split(MARK)[0] + MARK,
    '',
    ...chapter('Job settings', jobSettings),
    ...chapter('Worker settings', workerSettings),
  ].join('\n');

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, settingsPage());
