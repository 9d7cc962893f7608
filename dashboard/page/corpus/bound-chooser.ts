import { button, el } from '../dom.ts';
import { count, percent } from '../format.ts';
import { outcomeOf, settingFor } from './bound.ts';
import { figure, namedCard } from './contents.ts';
import { type SampleSource, sampleList } from './samples.ts';
import type { Contents, Score, ScoreBin } from './wire.ts';

/** Samples are read once the slider has rested for this long. */
const REST_MS = 120;
/** Where the slider starts if the score has no bound yet. */
const FIRST_BOUND = 0.5;

export interface Choice {
  score?: string;
  /** From 0 to 1. */
  bound?: number;
}

/** A column for each hundredth. */
function histogram({ kept, dropped }: Score): HTMLElement[] {
  const countAt = (bins: ScoreBin[], at: number) => bins.find(({ hundredths }) => hundredths === at)?.documents ?? 0;
  const counts = Array.from({ length: 101 }, (_, at) => countAt(kept, at) + countAt(dropped, at));
  const most = Math.max(1, ...counts);
  return counts.map((pages, at) => {
    const column = el('div', '');
    column.style.height = pages > 0 ? `max(2px, ${100 * Math.sqrt(pages / most)}%)` : '0';
    column.title = `${(at / 100).toFixed(2)}: ${count(pages)}`;
    return column;
  });
}

const copyButton = (block: HTMLElement): HTMLElement =>
  button('Copy', '', async () => {
    // The clipboard is closed to a page on plain HTTP, where the selection is left for the user to copy.
    getSelection()?.selectAllChildren(block);
    await navigator.clipboard?.writeText(block.textContent ?? '');
  });

function chooserOf(
  contents: Contents,
  score: Score,
  source: SampleSource,
  start: number,
  onRest: (bound: number) => void,
) {
  const slider = Object.assign(document.createElement('input'), { type: 'range', min: '0', max: '1', step: '0.01' });
  slider.value = String(start);
  slider.ariaLabel = `The least ${score.name} to keep`;
  const columns = histogram(score);
  const [figures, yaml, command] = [el('div', 'figures'), el('pre', 'setting'), el('code', '')];
  const [below, above] = [sampleList(source), sampleList(source)];

  function draw() {
    const bound = Math.round(slider.valueAsNumber * 100);
    const outcome = outcomeOf(contents, score, bound);
    const { staying, leaving, returning } = outcome;
    const { min } = score.setting;
    for (const [at, column] of columns.entries()) column.className = at < bound ? 'under' : '';
    figures.replaceChildren(
      figure('Bound', (bound / 100).toFixed(2), min ? `now ${min}` : 'none is set now'),
      figure('Documents that stay', count(staying.documents), percent(staying.documents, contents.documents)),
      figure('Tokens that stay', count(staying.tokens), percent(staying.tokens, contents.tokens)),
      figure('Documents that go', count(leaving.documents), `${count(leaving.tokens)} tokens`),
    );
    if (score.dropped.length > 0)
      figures.append(figure('May come back', count(returning.documents), `${count(returning.tokens)} tokens`));
    const setting = settingFor(contents, score, bound);
    [yaml.textContent, command.textContent] = [setting.yaml, setting.command];
    return () => Promise.all([below.show(outcome.below), above.show(outcome.above)]);
  }

  let timer: number | undefined;
  slider.addEventListener('input', () => {
    const showSamples = draw();
    clearTimeout(timer);
    timer = setTimeout(() => {
      onRest(slider.valueAsNumber);
      void showSamples();
    }, REST_MS);
  });
  void draw()();

  const side = (name: string, heading: string, list: HTMLElement) => el('div', name, el('h3', '', heading), list);
  return [
    figures,
    el('p', 'quiet', 'Pages by score. Heights go by the square root, so that the thin tail shows.'),
    el('div', 'histogram', ...columns),
    slider,
    el('div', 'scale quiet', ...['0', '0.25', '0.5', '0.75', '1'].map((mark) => el('span', '', mark))),
    el('div', 'to-copy', yaml, copyButton(yaml)),
    el('p', 'quiet', 'Put this in weir.yaml. Then ', command, ' applies it to what is stored, with no fetching.'),
    el(
      'div',
      'sides',
      side('below', 'Just below: dropped', below.element),
      side('above', 'Just above: kept', above.element),
    ),
  ];
}

/** A slider for a score's bound, with what stays, the pages on each side of it and the setting that it stands for. */
export function boundCard(
  contents: Contents,
  source: SampleSource,
  first: Choice = {},
  onChoice: (choice: Choice) => void = () => {},
): HTMLElement {
  const [tabs, body] = [el('div', 'chips'), el('div', 'chooser')];
  function choose(score: Score, bound = score.setting.min ?? FIRST_BOUND): void {
    for (const tab of tabs.children) tab.ariaPressed = String(tab.textContent === score.name);
    body.replaceChildren(
      ...chooserOf(contents, score, source, bound, (bound) => onChoice({ score: score.name, bound })),
    );
  }
  const tabOf = (score: Score) =>
    button(score.name, '', () => {
      choose(score);
      onChoice({ score: score.name });
    });
  tabs.append(...contents.scores.map(tabOf));

  const score = contents.scores.find(({ name }) => name === first.score) ?? contents.scores[0];
  if (score) choose(score, Number.isFinite(first.bound) ? first.bound : undefined);
  else body.append(el('p', 'quiet', 'No document has a score.'));
  return namedCard('bound', 'Choose a bound', tabs, body);
}
