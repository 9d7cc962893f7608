import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { EXIT_STATUSES } from '../../cli/exit-statuses.ts';
import { allTopics } from '../../schemas/topics.ts';
import { VERDICTS } from '../../schemas/verdicts.ts';
import { PAGE as EXITS_PAGE, exitStatusesPage } from '../../scripts/exit-statuses-page.mjs';
import { PAGE, settingsPage } from '../../scripts/settings-page.mjs';
import { PAGE as VERDICTS_PAGE, verdictsPage } from '../../scripts/verdicts-page.mjs';

const withoutPadding = (markdown) => markdown.replace(/ +/g, ' ').replace(/-{3,}/g, '---').trim();
const PAGES = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];

const anchorsIn = (path) =>
  [...readFileSync(path, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('the settings page is what npm run docs writes', () => {
  expect(withoutPadding(readFileSync(PAGE, 'utf8'))).toBe(withoutPadding(settingsPage()));
});

test('the verdicts page is what npm run docs writes', () => {
  expect(withoutPadding(readFileSync(VERDICTS_PAGE, 'utf8'))).toBe(withoutPadding(verdictsPage(VERDICTS)));
});

test('the page of exit statuses is what npm run docs writes', () => {
  expect(withoutPadding(readFileSync(EXITS_PAGE, 'utf8'))).toBe(withoutPadding(exitStatusesPage(EXIT_STATUSES)));
});

test("no page has a command that could fetch npm's unrelated package called weir", () => {
  const fetches = /\b(?:npx|npm (?:install|i|add|exec|link))(?: -\S+)* weir\b/;
  expect(PAGES.filter((page) => fetches.test(readFileSync(page, 'utf8')))).toEqual([]);
});

test('the topics page has every topic', () => {
  const page = readFileSync('docs/topics.md', 'utf8');
  expect(allTopics.map(({ name }) => name).filter((name) => !page.includes(`| \`${name}\``))).toEqual([]);
});

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const links = [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)];
  for (const [link, file, anchor] of links) {
    const target = file ? join(dirname(page), file) : page;
    expect(readdirSync(dirname(target)).map((name) => join(dirname(target), name))).toContain(target);
    if (anchor) expect(anchorsIn(target), link).toContain(anchor);
  }
});
