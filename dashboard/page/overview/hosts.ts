import { bind, choiceOf, inPeriod, link, param } from '../address.ts';
import { timeChart } from '../chart.ts';
import { badge, card, el, heading, menu, part, searchBox, show, table } from '../dom.ts';
import { count, NONE, percent, rate, ZONE } from '../format.ts';
import { follow } from '../server.ts';
import { storyOf } from '../story.ts';
import type { HostDetail, HostRow, Hosts } from '../wire.ts';

const ORDERS = { failures: 'Most errors', requests: 'Most requests', queued: 'Longest queue' };

function causeOf({ cause, failing, requests, failures }: HostRow) {
  if (!failing) return failures > 0 && `${cause}, ${percent(failures, requests)}`;
  return badge('trouble', `${cause}, ${percent(failing.failures, failing.requests)} of the last ${failing.requests}`);
}

/** Gives a way to tell the plot of the table's rows. Until a host is picked, it follows the top one. */
function mountPlot(root: HTMLElement): (rows: HostRow[]) => string | undefined {
  const [title, chart, note] = [el('h2', '', 'Host'), part('host-chart'), part('host-pace', 'quiet')];
  const [gets, isAllowed] = [note.appendChild(el('span', '')), note.appendChild(el('span', ''))];
  const section = root.appendChild(card('', title, chart, note));
  const setData = timeChart(chart, [
    { label: 'Allowed', tone: 'good', kind: 'limit' },
    { label: 'Real', tone: 'main' },
    { label: 'Errors', tone: 'bad' },
    { label: 'Breaker open', tone: 'warn', kind: 'band' },
  ]);
  let rows: HostRow[] = [];
  const plotted = () => param('host') || rows[0]?.host;

  function draw({ times, allowed, succeeded, failed, breakers, breaker, pace }: HostDetail): void {
    const real = succeeded.map((value, step) => value + (failed[step] ?? 0));
    const broken = breakers.map((state) => Number(state !== 'closed'));
    setData(times, allowed, real, failed, broken);
    show(title, plotted(), ' ', badge(breaker, `breaker ${breaker}`));
    show(isAllowed, `It is allowed ${pace}`);
  }

  function query() {
    const host = plotted();
    return host ? { ...inPeriod(), host, zone: ZONE } : undefined;
  }
  const refresh = follow('host', query, draw, section);
  return (latest) => {
    const before = plotted();
    rows = latest;
    const real = rows.find(({ host }) => host === plotted())?.rate;
    show(gets, real !== undefined && `It gets ${rate(real)} a second. `);
    if (plotted() !== before) void refresh();
    return plotted();
  };
}

/** The table of hosts, and the plot of one. */
export function mountHosts(root: HTMLElement): void {
  const [title, list] = [heading('Hosts'), part('hosts', 'scroll')];
  const [search, sort] = [
    searchBox('host-search', 'Filter hosts', 'Filter'),
    menu('host-sort', 'Order of hosts', ORDERS),
  ];
  const section = root.appendChild(card('wide', el('div', 'bar', title, search, sort), list));
  const plot = mountPlot(root);

  function draw({ total, rows }: Hosts): void {
    const plotted = plot(rows);
    show(title, 'Hosts ', el('small', '', total > rows.length ? `${rows.length} of ${count(total)}` : count(total)));
    show(
      list,
      table(rows, 'No host to show.', [
        ['Host', 'name', ({ host }) => link(host, 'link', storyOf(host))],
        ['Requests', 'number', ({ requests }) => count(requests)],
        ['Errors', 'number', ({ failures }) => count(failures)],
        ['Cause', '', causeOf],
        ['Rate', 'number', (row) => (row.rate === undefined ? NONE : rate(row.rate))],
        ['Median ms', 'number', ({ requests, medianLatencyMs }) => (requests > 0 ? count(medianLatencyMs) : NONE)],
        ['Queued', 'number', ({ queued }) => count(queued)],
        ['Breaker', '', ({ breaker }) => badge(breaker)],
        ['', '', ({ host }) => link('Plot', 'link', { host }, host === plotted)],
      ]),
    );
  }

  bind(search, 'hosts');
  bind(sort, 'sort');
  const query = () => ({ ...inPeriod(), search: param('hosts').trim(), sort: choiceOf('sort', Object.keys(ORDERS)) });
  follow('hosts', query, draw, section);
}
