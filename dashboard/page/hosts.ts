import { timeChart } from './chart.ts';
import { badge, button, byId, show, table } from './dom.ts';
import { count, NONE } from './format.ts';
import { afterTyping, dimming, follow, type Query } from './server.ts';
import type { HostDetail, Hosts } from './wire.ts';

/** The table of hosts, and the plot of the chosen one. Gives a way to refresh both. */
export function followHosts(scope: () => Query): () => void {
  const search = byId<HTMLInputElement>('host-search');
  const sort = byId<HTMLSelectElement>('host-sort');
  const setData = timeChart(byId('host-chart'), [
    { label: 'Allowed', tone: 'good', kind: 'limit' },
    { label: 'Real', tone: 'main' },
    { label: 'Errors', tone: 'bad' },
    { label: 'Breaker open', tone: 'warn', kind: 'band' },
  ]);
  /** Until one is picked, the plot follows the top of the table. */
  let picked: string | undefined;
  let plotted: string | undefined;

  function drawPlot({ times, allowed, succeeded, failed, breakers, breaker, pace }: HostDetail): void {
    const real = succeeded.map((value, step) => value + (failed[step] ?? 0));
    setData(
      times,
      allowed,
      real,
      failed,
      breakers.map((state) => Number(state !== 'closed')),
    );
    show('host-name', plotted);
    show('host-breaker', badge(breaker, `breaker ${breaker}`));
    show('host-pace', `Now ${pace}`);
  }

  function drawTable(hosts: Hosts): void {
    const { total, rows } = hosts;
    const wanted = picked ?? rows[0]?.host ?? plotted;
    if (wanted !== plotted) {
      plotted = wanted;
      refreshPlot();
    }
    const pick = (host: string) => () => {
      picked = host;
      drawTable(hosts);
    };
    show('host-total', total > rows.length ? `${rows.length} of ${count(total)}` : count(total));
    show(
      'hosts',
      table(rows, 'No host to show.', [
        ['Host', 'long', ({ host }) => button(host, 'link', pick(host), host === plotted)],
        ['Requests', 'number', ({ requests }) => count(requests)],
        ['Errors', 'number', ({ failures }) => count(failures)],
        ['Median ms', 'number', ({ requests, medianLatencyMs }) => (requests > 0 ? count(medianLatencyMs) : NONE)],
        ['Queued', 'number', ({ queued }) => count(queued)],
        ['Breaker', '', ({ breaker }) => badge(breaker)],
      ]),
    );
  }

  const refreshPlot = follow(
    'host',
    () => (plotted ? { ...scope(), host: plotted } : undefined),
    drawPlot,
    dimming(byId('host-chart')),
  );
  const refreshTable = follow(
    'hosts',
    () => ({ ...scope(), search: search.value.trim(), sort: sort.value }),
    drawTable,
    dimming(search),
  );
  search.addEventListener('input', afterTyping(refreshTable));
  sort.addEventListener('change', refreshTable);
  return () => {
    refreshTable();
    refreshPlot();
  };
}
