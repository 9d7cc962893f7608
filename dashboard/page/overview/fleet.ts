import { onAccount } from '../account.ts';
import { param } from '../address.ts';
import { badge, card, el, heading, part, show, table } from '../dom.ts';
import { clock, count, duration, NONE, sum } from '../format.ts';
import { follow } from '../server.ts';
import type { Fleet, JobRow } from '../wire.ts';

function lagChips({ lags, alerts }: Fleet): HTMLElement {
  const stalled = alerts.filter(({ name, ended_at }) => name === 'stage-stalled' && ended_at === null);
  const stages = [...new Set(lags.map(({ stage }) => stage))].map((stage) => {
    const behind = sum(lags, (reading) => (reading.stage === stage ? reading.lag : 0));
    const tone = stalled.some(({ subject }) => subject === stage) ? 'trouble' : behind > 0 ? 'held' : 'idle';
    return badge(tone, `${stage} ${count(behind)}`);
  });
  return el('div', 'chips', el('small', '', 'Records waiting'), ...stages);
}

const workersTable = ({ workers }: Fleet) =>
  table(workers, 'No worker is running.', [
    ['Worker', 'long name', ({ worker, stages }) => el('span', '', `${worker} `, el('small', '', stages.join(' ')))],
    ['Partitions', 'number', ({ partitions }) => count(partitions.length)],
    ['Hosts', 'number', ({ active_hosts }) => count(active_hosts)],
    ['Open', 'number', ({ open_requests }) => count(open_requests)],
    ['CPU', 'number', ({ cpu_cores }) => `${count(cpu_cores * 100)}%`],
    ['MB', 'number', ({ memory_mb }) => count(memory_mb)],
  ]);

const jobsTable = (jobs: JobRow[]) =>
  table(jobs, 'No job has been published.', [
    ['Job', 'name', ({ job }) => job],
    ['State', '', ({ state }) => badge(state === 'crawling' ? 'good' : 'idle', state)],
    ['Fetched', 'number', ({ fetched }) => count(fetched)],
    ['Failed', 'number', ({ failed }) => count(failed)],
    ['Queued', 'number', ({ queued, retrying }) => count(queued + retrying)],
    ['To revisit', 'number', ({ revisiting }) => count(revisiting)],
  ]);

const toneOf = (ending: string | null) =>
  ending === null ? 'good' : /killed|crashed/.test(ending) ? 'trouble' : 'idle';

const runsTable = ({ runs }: Fleet, chosen: string) =>
  table(
    runs.filter(({ job }) => !chosen || !job || job === chosen),
    'None.',
    [
      ['Began', '', ({ started_at }) => clock(started_at)],
      ['Job', '', ({ job }) => job || 'all'],
      ['Took', 'number', ({ started_at, ended_at }) => (ended_at ? duration((ended_at - started_at) / 1000) : NONE)],
      ['End', 'long', ({ ending, outcome, detail }) => el('span', '', badge(toneOf(ending), outcome), ` ${detail}`)],
    ],
  );

const pastAlertsTable = ({ alerts }: Fleet) =>
  table(
    alerts.filter(({ ended_at }) => ended_at !== null),
    'None.',
    [
      ['Began', '', ({ started_at }) => clock(started_at)],
      ['Alert', '', ({ name }) => badge('idle', name)],
      ['Last word', 'long', ({ message }) => message],
    ],
  );

export function mountFleet(root: HTMLElement): void {
  const [jobs, runs] = [part('jobs', 'scroll'), part('runs', 'scroll')];
  const [lags, workers, pastAlerts] = [part('lags'), part('workers', 'scroll'), part('past-alerts', 'scroll')];
  const section = card('', heading('Workers and lag'), lags, workers);
  root.append(section, card('', heading('Jobs'), jobs), card('', heading('Runs'), runs));
  root.append(card('', heading('Earlier alerts'), pastAlerts));

  function draw(fleet: Fleet): void {
    show(lags, lagChips(fleet));
    show(workers, workersTable(fleet));
    show(runs, runsTable(fleet, param('job')));
    show(pastAlerts, pastAlertsTable(fleet));
  }
  onAccount(({ account }) => account?.tally && show(jobs, jobsTable(account.tally.jobs)));
  follow('fleet', () => ({}), draw, section);
}
