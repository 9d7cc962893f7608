// Authors are declared in JSON-LD, meta tags and microdata, and shown in a byline. The first source that names somebody
// is believed, unless a later one names the same people and more.
import { type Part, type Run, Within } from '../outline.ts';
import type { Article, Line } from './article.ts';
import { afterLead, declaredNames, givenNameFirst, introducesName, namesIn } from './names.ts';
import { lettersOf, type Page, tidyField } from './page.ts';

const AUTHOR_TAGS = [
  'author',
  'article:author',
  'og:article:author',
  'dc.creator',
  'dcterms.creator',
  'parsely-author',
  'sailthru.author',
  'byl',
  'authors',
];
const AUTHOR_LABEL =
  /author(?!i[stz])|autor(?:en|in|es)?(?![a-z])|auteur|byline|by-line|[-_]writer|writer[-_]|[ :]creator |verfasser|vcard|posted-?by/;
const NOT_THE_NAME = /bio\b|desc|job|role|position|date|time|avatar|social|follow|affiliation|label|prefix/;
/** Default accounts, and the firms that run or built a site. They count only where no person is named. */
const NOBODY =
  /^(?:admin\w*|webmaster|super user|user|root|editor)$|\b(?:gmbh|ag|inc|ltd|llc|e\. ?v|www)\b|\w\.[a-z]{2,3}$/i;
const MAX_AUTHORS = 50;
/** The names of one byline can stand in blocks of their own, with portraits and job titles between them. */
const MAX_BLOCKS_BETWEEN_NAMES = 3;

export function findAuthors(page: Page, article: Article): string[] {
  const declared = (values: string[]) => values.flatMap((value) => declaredNames(tidyField(value)));
  const cited = page.tags('citation_author');
  const sources = [
    ...['author', 'creator'].map((property) => declared(page.jsonLd.values(property))),
    declared(cited.length > 1 ? cited.map(givenNameFirst) : cited),
    ...AUTHOR_TAGS.map((name) => declared(page.tags(name))),
    ...bylines(page, article),
    declared(annotatedAuthors(page, article)),
    declared(page.tags('twitter:label1').some(introducesName) ? page.tags('twitter:data1') : []),
  ]
    .filter((names) => names.length > 0)
    .map(distinct);
  const isSomebody = (name: string) => !page.isSiteName(name) && !NOBODY.test(name);
  const first = sources.find((names) => names.some(isSomebody)) ?? sources[0] ?? [];
  const known = lettersOf(first.join(''));
  const isFuller = (names: string[]) =>
    first.every((name) => names.some((other) => isSamePerson(name, other))) &&
    names.some((name) => isSomebody(name) && !known.includes(lettersOf(name)));
  return sources.find(isFuller) ?? first;
}

/** A blog's software may declare only the first name of someone whom the byline names in full. */
const isSamePerson = (declared: string, shown: string) =>
  [shown, shown.replace(/ .*/, '')].some((name) => lettersOf(name) === lettersOf(declared));

function distinct(names: string[]): string[] {
  const letters = names.slice(0, MAX_AUTHORS).map(lettersOf);
  return names.filter((name, at) => letters.indexOf(lettersOf(name)) === at);
}

/** Microdata that only machines see: `<meta itemprop="author">`, or a `name` inside an `author`. */
function annotatedAuthors(page: Page, article: Article): string[] {
  const isAuthor = (part: Part | undefined) =>
    part && /\b(?:author|creator)\b/.test(page.annotationOf(part)?.property ?? '');
  const names: string[] = [];
  for (const [element, { property, value }] of page.declared.annotations) {
    const part = page.outline.parts[element.index];
    if (!value || !part || !isAuthor(property === 'name' ? part.parent : part) || article.isForeign(part)) continue;
    if (names.push(value) >= MAX_AUTHORS) break;
  }
  return names;
}

/** The names of the first byline that is marked as one, and of the first that only reads as one. */
function bylines(page: Page, article: Article): string[][] {
  const marked: string[] = [];
  let last: Line | undefined;
  let written: string[] = [];
  for (const line of article.lines) {
    const goesOn =
      !last ||
      (line.place === last.place &&
        Math.abs(line.index - last.index) <= MAX_BLOCKS_BETWEEN_NAMES &&
        page.labelOf(line.box) === page.labelOf(last.box));
    const names = goesOn ? markedNames(page, article, line) : [];
    if (names.length > 0) last = line;
    marked.push(...names);
    if (written.length === 0) written = writtenNames(line);
  }
  return [marked, written];
}

function markedNames(page: Page, article: Article, line: Line): string[] {
  const runsByHolder = new Map<Part, Run[]>();
  for (const run of line.runs) {
    const holder = article.labelled(run, AUTHOR_LABEL);
    if (!holder || article.isForeign(run.part)) continue;
    if (run.part !== holder && NOT_THE_NAME.test(page.labelOf(run.part))) continue;
    if (!runsByHolder.get(holder)?.push(run)) runsByHolder.set(holder, [run]);
  }
  return [...runsByHolder].flatMap(([holder, runs]) => {
    if (
      NOT_THE_NAME.test(page.labelOf(holder)) &&
      !/name|byline|vcard/.test(page.labelOf(holder)) &&
      !afterLead(line.text)
    )
      return [];
    const names = namesIn(page.textOf(runs, ' '), true);
    const link = runs.find(({ part }) => part.within & Within.link);
    return names.length === 0 && link ? namesIn(page.textOf([link]), true) : names;
  });
}

function writtenNames({ text, previous, runs, box }: Line): string[] {
  const rest = introducesName(previous) ? text : afterLead(text);
  // A headline such as "By Land and Sea" is no byline.
  if (rest === undefined || box.element.tag.name === 'h1') return [];
  return namesIn(
    rest,
    runs.some(({ part }) => part.within & Within.link && part !== box),
  );
}
