import { el, show } from './dom.ts';
import { count, duration, NONE, percent, rate, sum } from './format.ts';
import type { Answers } from './wire.ts';

export type Known = Partial<Pick<Answers, 'fleet' | 'traffic' | 'funnel' | 'outlook'>>;

function tile(label: string, value: string, note: string, tone = ''): HTMLElement {
  const element = el('div', `card ${tone}`, el('small', '', label), el('strong', '', value), el('small', '', note));
  element.title = note;
  element.dataset.tile = label;
  return element;
}

/** The slowest site can keep a crawl going long after the present speed would have ended it. */
function timeLeft({ fleet, traffic, outlook }: Known, backlog: number, isCrawling: boolean): [string, string] {
  if (!isCrawling || !fleet?.workers.length) return [NONE, backlog > 0 ? 'not running' : 'nothing is queued'];
  if (!traffic?.requestsPerSecond) return [NONE, 'no recent requests'];
  const atThisSpeed = backlog / traffic.requestsPerSecond;
  const { host, seconds = 0 } = outlook?.slowest ?? {};
  return seconds > atThisSpeed
    ? [duration(seconds), `set by ${host}`]
    : [duration(atThisSpeed), 'for the URLs known now'];
}

export function drawTiles(known: Known, job: string): void {
  const { fleet, traffic, funnel, outlook } = known;
  const jobs = fleet?.jobs.filter((each) => !job || each.job === job) ?? [];
  const retrying = sum(jobs, (each) => each.retrying);
  const backlog = sum(jobs, (each) => each.queued) + retrying;
  const settled = sum(funnel?.verdicts ?? [], ({ urls }) => urls);
  const { requests = 0, failures = 0 } = traffic ?? {};
  const isFailing = fleet?.alerts.some(({ name, ended_at }) => name === 'low-success' && ended_at === null);
  const planned = sum(outlook?.completion ?? [], (round) => round.planned);
  const stored = sum(outlook?.completion ?? [], (round) => round.stored);
  const isCrawling = jobs.some(({ state }) => state === 'crawling');

  show(
    'tiles',
    tile('Throughput', traffic ? rate(traffic.requestsPerSecond) : NONE, 'requests a second'),
    tile(
      'Success',
      percent(requests - failures, requests),
      `of ${count(requests)} requests`,
      isFailing ? 'trouble' : '',
    ),
    tile('Corpus', funnel ? count(funnel.documents) : NONE, 'documents'),
    planned > 0
      ? tile('Completion', percent(stored, planned), `of ${count(planned)} planned, on time`)
      : tile('Completion', percent(settled, settled + backlog), `of ${count(settled + backlog)} known URLs`),
    tile('Backlog', fleet ? count(backlog) : NONE, retrying > 0 ? `URLs, ${count(retrying)} to retry` : 'URLs'),
    tile('Time left', ...timeLeft(known, backlog, isCrawling)),
  );
}
