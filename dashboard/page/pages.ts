import { badge, button, byId, show, table } from './dom.ts';
import { clock } from './format.ts';
import { afterTyping, dimming, follow } from './server.ts';
import { openStory } from './story.ts';
import type { PageRow, Pages, Shelf } from './wire.ts';

const SHELVES: Record<Shelf, [name: string, summary: string, label: string]> = {
  kept: ['Kept', 'Title', 'Language'],
  held: ['Held for review', 'Doubt', 'Verdict'],
  dropped: ['Dropped', 'Detail', 'Verdict'],
  dead: ['Dead letters', 'Detail', 'Reason'],
};

const SHELF_BY_VERDICT: Record<string, Shelf> = { failed: 'dead', review: 'held' };

/** The browser of pages. `showVerdict` turns it to those that one rule dropped. */
export function followPages(jobOf: () => string): { restart(): void; showVerdict(verdict: string): void } {
  const search = byId<HTMLInputElement>('page-search');
  const [newer, older] = [byId<HTMLButtonElement>('newer'), byId<HTMLButtonElement>('older')];
  const view = { shelf: 'kept' as Shelf, label: '', page: 0 };

  function turnTo(change: Partial<typeof view>): void {
    Object.assign(view, { page: 0 }, change);
    refresh();
  }

  function draw({ rows, hasMore }: Pages): void {
    const { shelf, label, page } = view;
    const [, summaryHeading, labelHeading] = SHELVES[shelf];
    const open = ({ url, job, id }: PageRow) => openStory(url, job, { shelf, job, id });
    newer.disabled = page === 0;
    older.disabled = !hasMore;
    show(
      'shelves',
      ...(Object.keys(SHELVES) as Shelf[]).map((each) =>
        button(SHELVES[each][0], '', () => turnTo({ shelf: each, label: '' }), each === shelf),
      ),
      label !== '' && button(`${label} ×`, '', () => turnTo({ label: '' }), true),
    );
    show(
      'pages',
      table(rows, 'No page to show.', [
        ['URL', 'long', (row) => button(row.url || '(no URL)', 'link', () => open(row))],
        [summaryHeading, 'long', ({ summary }) => summary],
        [labelHeading, '', (row) => badge(shelf === 'dead' ? 'failed' : shelf, row.label)],
        ['Time', 'number', ({ at }) => clock(at)],
      ]),
    );
  }

  const query = () => ({ ...view, page: String(view.page), job: jobOf(), search: search.value.trim() });
  const refresh = follow('pages', query, draw, dimming(search));
  search.addEventListener(
    'input',
    afterTyping(() => turnTo({})),
  );
  newer.addEventListener('click', () => turnTo({ page: Math.max(0, view.page - 1) }));
  older.addEventListener('click', () => turnTo({ page: view.page + 1 }));
  return {
    restart: () => turnTo({}),
    showVerdict(verdict) {
      const shelf = SHELF_BY_VERDICT[verdict];
      turnTo(shelf ? { shelf, label: '' } : { shelf: 'dropped', label: verdict });
      byId('browser').scrollIntoView({ behavior: 'smooth' });
    },
  };
}
