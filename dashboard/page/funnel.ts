import { bar, button, el, show } from './dom.ts';
import { count, sum } from './format.ts';
import type { Funnel, PageClass } from './wire.ts';

/** Each step, and the classes of verdict that are lost on the way to the next. */
const STEPS: [name: string, lost: PageClass[]][] = [
  ['Handled', ['skipped', 'failed']],
  ['Fetched', ['dropped', 'held']],
  ['Kept', []],
];

export function drawFunnel({ verdicts }: Funnel, browse: (verdict: string) => void): void {
  const all = sum(verdicts, ({ urls }) => urls);
  let left = all;
  const steps = STEPS.flatMap(([name, lost]) => {
    const length = bar(name === 'Kept' ? 'kept' : '', 'width', left / Math.max(1, all));
    const step = el('div', 'step', name, length, el('b', '', count(left)));
    const losses = verdicts.filter((row) => lost.includes(row.class));
    left -= sum(losses, ({ urls }) => urls);
    const reasons = losses.map((row) =>
      button(`${count(row.urls)} ${row.verdict}`, `badge ${row.class}`, () => browse(row.verdict)),
    );
    return [step, el('div', 'chips losses', ...reasons)];
  });
  show('funnel', ...steps);
}
