import { badge, button, type Child, el } from '../dom.ts';
import { count, readableUrl } from '../format.ts';
import type { Sample } from './wire.ts';

/** Where pages are read from: the server, or a report's own file. */
export interface SampleSource {
  read(ids: string[]): Promise<Sample[]>;
  /** Shows all of a page. A report holds only the start of each. */
  open?(sample: Sample): void;
}

/** Crawled text takes its own direction, and cannot reorder what stands beside it. */
export function crawled(tag: string, className: string, text: string): HTMLElement {
  const element = el(tag, `crawled ${className}`, text);
  element.dir = 'auto';
  return element;
}

const factsOf = ({ verdict, language, tokens, scores }: Sample): HTMLElement =>
  el(
    'div',
    'facts',
    verdict !== 'kept' && badge(verdict === 'review' ? 'held' : 'dropped', verdict),
    language !== '' && el('span', '', language),
    tokens > 0 && el('span', '', `${count(tokens)} tokens`),
    ...Object.entries(scores).map(([name, score]) => el('span', '', `${name} ${score.toFixed(3)}`)),
  );

/** All that stands above a page's text. */
export const aboutPage = (sample: Sample): Child[] => [
  sample.title !== '' && crawled('h4', '', sample.title),
  crawled('div', 'address', readableUrl(sample.url)),
  factsOf(sample),
  crawled('p', 'reason', sample.reason),
];

function sampleCard(sample: Sample, { open }: SampleSource): HTMLElement {
  const { id, text, characters } = sample;
  const shown = [...text].length;
  const card = el(
    'article',
    'sample',
    ...aboutPage(sample),
    characters > 0 ? crawled('div', 'excerpt', text) : el('p', 'quiet', 'No text is stored for this page.'),
    shown < characters &&
      el(
        'p',
        'quiet',
        `The first ${count(shown)} of ${count(characters)} characters. `,
        open && button('Read all', 'link', () => open(sample)),
      ),
  );
  card.dataset.id = id;
  return card;
}

/** A place for samples, and a way to fill it. Of several requests, only the last is shown. */
export function sampleList(source: SampleSource): { element: HTMLElement; show(ids: string[]): Promise<void> } {
  const element = el('div', 'samples');
  let turn = 0;
  async function show(ids: string[]): Promise<void> {
    const own = ++turn;
    element.ariaBusy = 'true';
    const children = await (ids.length > 0 ? source.read(ids) : Promise.resolve([])).then(
      (samples) =>
        samples.length > 0 ? samples.map((each) => sampleCard(each, source)) : [el('p', 'quiet', 'No pages.')],
      (error: Error) => [el('p', 'quiet', `These pages could not be read: ${error.message}`)],
    );
    if (own !== turn) return;
    element.replaceChildren(...children);
    element.ariaBusy = 'false';
  }
  return { element, show };
}

/** A line that opens to show some pages, which are read only then. */
export function withExamples(ids: string[], source: SampleSource, ...summary: Child[]): HTMLElement {
  const list = sampleList(source);
  const details = el('details', 'group', el('summary', '', ...summary), list.element) as HTMLDetailsElement;
  details.addEventListener('toggle', () => details.open && list.show(ids));
  return details;
}
