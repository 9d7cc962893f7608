import { inPeriod } from './address.ts';
import { timeChart } from './chart.ts';
import { card, heading, part } from './dom.ts';
import { mountFleet } from './overview/fleet.ts';
import { mountFunnel } from './overview/funnel.ts';
import { mountHosts } from './overview/hosts.ts';
import { mountPool } from './overview/pool.ts';
import { type Learn, mountTiles } from './overview/tiles.ts';
import { follow } from './server.ts';
import type { Traffic } from './wire.ts';

function mountTraffic(root: HTMLElement, learn: Learn): void {
  const chart = part('traffic');
  const section = root.appendChild(card('', heading('Throughput', 'requests a second'), chart));
  const setData = timeChart(chart, [
    { label: 'Succeeded', tone: 'main' },
    { label: 'Failed', tone: 'bad' },
  ]);
  function draw(traffic: Traffic): void {
    setData(traffic.times, traffic.succeeded, traffic.failed);
    learn({ traffic });
  }
  follow('traffic', inPeriod, draw, section);
}

export function mountOverview(root: HTMLElement): void {
  const learn = mountTiles(root);
  mountTraffic(root, learn);
  mountFunnel(root, learn);
  mountHosts(root);
  mountPool(root);
  mountFleet(root);
}
