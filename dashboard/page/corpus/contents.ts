import { type Child, card, el, heading } from '../dom.ts';
import { count, readableUrl } from '../format.ts';
import { measuresFor, partsTable, sizeOf } from './parts.ts';
import { crawled, type SampleSource, withExamples } from './samples.ts';
import type { Contents, Group, Part, Score } from './wire.ts';

const LANGUAGE_NAMES = new Intl.DisplayNames('en', { type: 'language', fallback: 'none' });

/** The stylesheet knows a card by its `name`. */
export function namedCard(name: string, title: string, ...children: Child[]): HTMLElement {
  const element = card('', heading(title), ...children);
  element.dataset.card = name;
  return element;
}

export function figure(name: string, value: string, note?: string): HTMLElement {
  const element = el('div', 'figure', el('small', '', name), el('strong', '', value), note && el('small', '', note));
  element.dataset.figure = name;
  return element;
}

function namedLanguage(part: Part): Part {
  const name = /^[a-z]{2,3}$/.test(part.label) && LANGUAGE_NAMES.of(part.label);
  return name ? { ...part, label: `${name} (${part.label})` } : part;
}

/** Highest first. The last tenth takes in a score of 1. */
const tenthsOf = ({ kept }: Score): Part[] =>
  Array.from({ length: 10 }, (_, tenth) => ({
    label: `${(tenth / 10).toFixed(1)} to ${((tenth + 1) / 10).toFixed(1)}`,
    ...sizeOf(kept.filter(({ hundredths }) => Math.min(9, Math.floor(hundredths / 10)) === tenth)),
  })).reverse();

function totalsCard({ documents, tokens, siteCount, filters, unmeasured }: Contents): HTMLElement {
  const figures = [
    figure('Documents', count(documents)),
    figure('Tokens', count(tokens)),
    figure('Sites', count(siteCount)),
    figure('Pages kept out', count(sizeOf(filters).documents)),
  ];
  const note = `Documents with no token count or scores: ${count(unmeasured)}. weir recurate gives them both.`;
  return namedCard('totals', 'Corpus', el('div', 'figures', ...figures), unmeasured > 0 && el('p', 'quiet', note));
}

const spreadCards = ({ languages, sites, lengths, scores, published, fetched }: Contents): HTMLElement[] => [
  namedCard('languages', 'By language', partsTable('Language', languages.map(namedLanguage))),
  namedCard('sites', 'By site', partsTable('Site', sites)),
  namedCard('lengths', 'By length', partsTable('Words', lengths)),
  ...scores.map((score) =>
    namedCard(`score-${score.name}`, `By score: ${score.name}`, partsTable('Score', tenthsOf(score))),
  ),
  namedCard('published', 'By date of publication', partsTable('Published', published)),
  namedCard('fetched', 'By date of fetching', partsTable('Fetched (UTC)', fetched)),
];

/** A line for each group, which opens to show its examples. */
function groupList<Row extends Group>(
  groups: Row[],
  headings: string[],
  labelOf: (group: Row) => HTMLElement,
  source: SampleSource,
): HTMLElement {
  if (groups.length === 0) return el('p', 'quiet', 'None.');
  const measuresOf = measuresFor(groups);
  return el(
    'div',
    'groups',
    el('div', 'headings', ...headings.map((name) => el('span', '', name))),
    ...groups.map((group) => withExamples(group.examples, source, labelOf(group), ...measuresOf(group))),
  );
}

const removalCards = ({ filters, duplicates }: Contents, source: SampleSource): HTMLElement[] => [
  namedCard(
    'filters',
    'What each filter removed',
    el('p', 'quiet', 'Open a line to read examples. Tokens are those of the pages whose text is still stored.'),
    groupList(
      filters,
      ['Verdict', 'Pages', 'Tokens'],
      ({ verdict, meaning }) => el('span', '', el('b', '', verdict), el('small', '', meaning.replaceAll('`', ''))),
      source,
    ),
  ),
  namedCard(
    'duplicates',
    'The largest groups of duplicates',
    el('p', 'quiet', 'Open a line to compare the page with its copies.'),
    groupList(
      duplicates,
      ['Original', 'Copies', 'Tokens'],
      ({ url }) => crawled('span', '', readableUrl(url) || 'Unknown'),
      source,
    ),
  ),
];

/** The cards that say what a corpus holds, and what was kept out of it. */
export const contentsCards = (contents: Contents, source: SampleSource): HTMLElement[] => [
  totalsCard(contents),
  ...(contents.documents > 0 ? spreadCards(contents) : []),
  ...removalCards(contents, source),
];
