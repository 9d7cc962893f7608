import { bind, type Change, choiceOf, go, inJob, link, param } from './address.ts';
import { badge, button, card, el, part, searchBox, show, table } from './dom.ts';
import { clock, percent, readableUrl } from './format.ts';
import { follow } from './server.ts';
import { storyOf } from './story.ts';
import type { Pages, PagesTab } from './wire.ts';

const TABS = { all: 'All', kept: 'Kept', held: 'Held for review', dropped: 'Dropped', dead: 'Dead letters' };
const TAB_BY_VERDICT: Record<string, PagesTab> = { failed: 'dead', review: 'held' };
const LAST_PAGE = 999;

const tabNow = () => choiceOf('tab', Object.keys(TABS));
const pageNow = () => Math.min(LAST_PAGE, Math.max(0, Math.trunc(Number(param('page'))) || 0));

/** The address of the pages that got one verdict. */
export function pagesWith(verdict: string): Change {
  const tab = TAB_BY_VERDICT[verdict];
  return { view: 'pages', tab: tab ?? 'dropped', label: tab ? '' : verdict, search: '', page: '' };
}

export function mountPages(root: HTMLElement): void {
  const [tabs, list, note] = [part('page-tabs', 'tabs'), part('pages', 'across'), part('page-note', 'quiet')];
  const search = searchBox('page-search', 'Search pages', 'Words, a title, a URL or a verdict');
  const turn = (by: number) => () => go({ page: String(pageNow() + by || '') });
  const [newer, older] = [button('Newer', '', turn(-1)), button('Older', '', turn(1))];
  const section = card('wide', el('div', 'bar', search, tabs, el('div', 'push tabs', newer, older)), note, list);
  root.append(section);

  function draw({ rows, hasMore, searched }: Pages): void {
    const isPartial = searched < 1;
    if (isPartial) void refresh();
    newer.toggleAttribute('disabled', pageNow() === 0);
    older.toggleAttribute('disabled', !hasMore || pageNow() === LAST_PAGE);
    show(
      tabs,
      ...Object.entries(TABS).map(([tab, name]) => link(name, 'tab', { tab, label: '', page: '' }, tab === tabNow())),
      param('label') !== '' && link(`${param('label')} ×`, 'tab', { label: '', page: '' }, true),
    );
    show(note, isPartial && `Searched all URLs, titles and verdicts, and so far ${percent(searched, 1)} of the texts.`);
    show(
      list,
      table(rows, isPartial ? '' : 'No page to show.', [
        ['URL', 'long name', (row) => link(readableUrl(row.url) || '(no URL)', 'link', storyOf(row.url, row))],
        ['Title', 'long', ({ title }) => title],
        [
          'Verdict',
          '',
          ({ shelf, label }) => badge(shelf === 'dead' ? 'failed' : shelf, shelf === 'kept' ? `kept, ${label}` : label),
        ],
        ['Why', 'long', ({ reason }) => reason],
        ['Time', 'number', ({ at }) => clock(at)],
      ]),
    );
  }

  const query = () => {
    const place = { shelf: tabNow(), label: param('label'), page: String(pageNow()) };
    return { ...inJob(), ...place, search: param('search').trim() };
  };
  // A search is one over all pages, whichever tab it is typed in.
  bind(search, 'search', { tab: '', label: '', page: '' });
  const refresh = follow('pages', query, draw, section);
}
