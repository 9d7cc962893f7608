import { badge, bar, el, show, table } from './dom.ts';
import { count, percent, sum } from './format.ts';
import type { Fleet, Pool } from './wire.ts';

export function drawFleet({ workers, lags, jobs, alerts }: Fleet): void {
  const stalled = alerts.filter(({ name, ended_at }) => name === 'stage-stalled' && ended_at === null);
  const stages = [...new Set(lags.map(({ stage }) => stage))].map((stage) => {
    const behind = sum(lags, (reading) => (reading.stage === stage ? reading.lag : 0));
    const tone = stalled.some(({ subject }) => subject === stage) ? 'trouble' : behind > 0 ? 'held' : 'idle';
    return badge(tone, `${stage} ${count(behind)}`);
  });
  show('lags', el('div', 'chips', el('small', '', 'Records waiting'), ...stages));
  show(
    'workers',
    table(workers, 'No worker is running.', [
      ['Worker', 'long', ({ worker, stages }) => el('span', '', `${worker} `, el('small', '', stages.join(' ')))],
      ['Partitions', 'number', ({ partitions }) => count(partitions.length)],
      ['Hosts', 'number', ({ active_hosts }) => count(active_hosts)],
      ['Open', 'number', ({ open_requests }) => count(open_requests)],
      ['CPU', 'number', ({ cpu_cores }) => `${count(cpu_cores * 100)}%`],
      ['MB', 'number', ({ memory_mb }) => count(memory_mb)],
    ]),
  );
  show(
    'jobs',
    table(jobs, 'No job has been published.', [
      ['Job', 'long', ({ job }) => job],
      ['State', '', ({ state }) => badge(state === 'crawling' ? 'good' : 'idle', state)],
      ['Fetched', 'number', ({ fetched }) => count(fetched)],
      ['Failed', 'number', ({ failed }) => count(failed)],
      ['Queued', 'number', ({ queued, retrying }) => count(queued + retrying)],
      ['To revisit', 'number', ({ revisiting }) => count(revisiting)],
    ]),
  );
}

export function drawPool({ tiers, scores, addresses }: Pool): void {
  const hasSeveral = new Set(tiers.map(({ pool }) => pool)).size > 1;
  const histogram = el('div', 'scores', ...scores.map((tenth) => bar('', 'height', tenth / Math.max(1, ...scores))));
  show(
    'pool-summary',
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
    'pool',
    table(
      addresses,
      tiers.length > 0 ? 'Every address has retired.' : "No pool: requests go out from the workers' own addresses.",
      [
        ['Address', '', ({ address }) => address],
        ['Tier', '', ({ tier }) => badge(tier)],
        ['Score', 'number', ({ score }) => count(score)],
        ['Success', 'number', ({ successRate }) => percent(successRate, 1)],
        ['ms', 'number', ({ latencyMs }) => count(latencyMs)],
        ['Why', 'long', ({ reason }) => reason],
      ],
    ),
  );
}
