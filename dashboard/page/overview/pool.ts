import { badge, bar, card, el, heading, part, show, table } from '../dom.ts';
import { count, percent } from '../format.ts';
import { follow } from '../server.ts';
import type { Pool } from '../wire.ts';

function draw({ tiers, scores, addresses }: Pool, summary: HTMLElement, list: HTMLElement): void {
  const hasSeveral = new Set(tiers.map(({ pool }) => pool)).size > 1;
  const histogram = el('div', 'scores', ...scores.map((tenth) => bar('', 'height', tenth / Math.max(1, ...scores))));
  show(
    summary,
    tiers.length > 0 &&
      el(
        'div',
        'chips',
        ...tiers.map((row) => badge(row.tier, `${hasSeveral ? `${row.pool}: ` : ''}${count(row.count)} ${row.tier}`)),
        el('small', 'push', 'Scores 0'),
        histogram,
        el('small', '', '100'),
      ),
  );
  show(
    list,
    table(
      addresses,
      tiers.length > 0 ? 'Every address has retired.' : "No pool: requests go out from the workers' own addresses.",
      [
        ['Address', 'name', ({ address }) => address],
        ['Tier', '', ({ tier }) => badge(tier)],
        ['Score', 'number', ({ score }) => count(score)],
        ['Success', 'number', ({ successRate }) => percent(successRate, 1)],
        ['ms', 'number', ({ latencyMs }) => count(latencyMs)],
        ['Why', 'long', ({ reason }) => reason],
      ],
    ),
  );
}

export function mountPool(root: HTMLElement): void {
  const [summary, list] = [part('pool-summary'), part('pool', 'scroll')];
  const section = root.appendChild(card('', heading('Address pool'), summary, list));
  follow(
    'pool',
    () => ({}),
    (pool) => draw(pool, summary, list),
    section,
  );
}
