import { inJob, link } from '../address.ts';
import { bar, card, el, heading, part, show } from '../dom.ts';
import { count, sum } from '../format.ts';
import { pagesWith } from '../pages.ts';
import { follow } from '../server.ts';
import type { Funnel, PageClass } from '../wire.ts';
import type { Learn } from './tiles.ts';

/**
 * Each step, and the classes of verdict that are lost on the way to the next. The middle one is not what a job counts
 * as fetched: a sitemap is fetched and not judged, and two redirects can fetch one page twice.
 */
const STEPS: [name: string, lost: PageClass[]][] = [
  ['Handled', ['skipped', 'failed']],
  ['Judged', ['dropped', 'held']],
  ['Kept', []],
];

function stepsOf({ verdicts }: Funnel): HTMLElement[] {
  const all = sum(verdicts, ({ urls }) => urls);
  let left = all;
  return STEPS.flatMap(([name, lost]) => {
    const length = bar(name === 'Kept' ? 'kept' : '', 'width', left / Math.max(1, all));
    const step = el('div', 'step', name, length, el('b', '', count(left)));
    const losses = verdicts.filter((row) => lost.includes(row.class));
    left -= sum(losses, ({ urls }) => urls);
    const reasons = losses.map((row) =>
      link(`${count(row.urls)} ${row.verdict}`, `badge ${row.class}`, pagesWith(row.verdict)),
    );
    return [step, el('div', 'chips losses', ...reasons)];
  });
}

export function mountFunnel(root: HTMLElement, learn: Learn): void {
  const steps = part('funnel');
  function draw(funnel: Funnel): void {
    show(steps, ...stepsOf(funnel));
    learn({ funnel });
  }
  follow('funnel', inJob, draw, root.appendChild(card('', heading('From URL to document', 'URLs'), steps)));
}
