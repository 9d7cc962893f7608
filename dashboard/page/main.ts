import { timeChart } from './chart.ts';
import { byId } from './dom.ts';
import { drawFleet, drawPool } from './fleet.ts';
import { drawFunnel } from './funnel.ts';
import { drawAlerts, drawHealth } from './health.ts';
import { followHosts } from './hosts.ts';
import { followPages } from './pages.ts';
import { dimming, follow } from './server.ts';
import { openStory } from './story.ts';
import { drawTiles, type Known } from './tiles.ts';
import type { Fleet, Funnel, Traffic } from './wire.ts';

const job = byId<HTMLSelectElement>('job');
const span = byId<HTMLSelectElement>('span');
const everything = () => ({});
const inJob = () => ({ job: job.value });
const inPeriod = () => ({ job: job.value, span: span.value });

const known: Known = {};
function learn(news: Known): void {
  drawTiles(Object.assign(known, news), job.value);
}

const pages = followPages(() => job.value);
const setTraffic = timeChart(byId('traffic'), [
  { label: 'Succeeded', tone: 'main' },
  { label: 'Failed', tone: 'bad' },
]);

function onFleet(fleet: Fleet): void {
  const offered = new Set([...job.options].map(({ value }) => value));
  for (const { job: name } of fleet.jobs) if (!offered.has(name)) job.add(new Option(name, name));
  drawAlerts(fleet);
  drawFleet(fleet);
  learn({ fleet });
}

function onTraffic(traffic: Traffic): void {
  setTraffic(traffic.times, traffic.succeeded, traffic.failed);
  learn({ traffic });
}

function onFunnel(funnel: Funnel): void {
  drawFunnel(funnel, pages.showVerdict);
  learn({ funnel });
}

follow('health', everything, drawHealth, (hasFailed) => {
  if (hasFailed)
    drawHealth({ level: 'trouble', headline: 'Weir does not answer', notes: ['These are its last figures'] });
});
follow('fleet', everything, onFleet, dimming(byId('workers')));
follow('pool', everything, drawPool, dimming(byId('pool')));
const narrowed = [
  follow('traffic', inPeriod, onTraffic, dimming(byId('traffic'))),
  follow('funnel', inJob, onFunnel, dimming(byId('funnel'))),
  follow('outlook', inJob, (outlook) => learn({ outlook }), dimming(byId('tiles'))),
  followHosts(inPeriod),
  pages.restart,
];
for (const control of [job, span]) {
  control.addEventListener('change', () => {
    for (const refresh of narrowed) refresh();
  });
}
byId('explain').addEventListener('submit', (event) => {
  event.preventDefault();
  void openStory(byId<HTMLInputElement>('target').value, job.value);
});
