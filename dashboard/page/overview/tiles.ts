import { onAccount } from '../account.ts';
import { inJob } from '../address.ts';
import { el, part, show } from '../dom.ts';
import { count, duration, NONE, percent, rate, sum } from '../format.ts';
import { follow } from '../server.ts';
import type { Answers, Tally } from '../wire.ts';

type Known = Partial<Pick<Answers, 'account' | 'traffic' | 'funnel' | 'outlook'>>;
type Figure = [value: string, note: string, isTrouble?: boolean];

/** Gives the tiles an answer that another part of the page has asked for. */
export type Learn = (news: Known) => void;

function tile(label: string, [value, note, isTrouble]: Figure): HTMLElement {
  const parts = [el('small', '', label), el('strong', '', value), el('small', '', note)];
  const element = el('div', isTrouble ? 'card trouble' : 'card', ...parts);
  element.title = note;
  element.dataset.tile = label;
  return element;
}

function success({ traffic, account }: Known): Figure {
  const { requests = 0, failures = 0 } = traffic ?? {};
  const isLow = account?.tally?.alerts.some(({ name }) => name === 'low-success') || failures > requests / 2;
  return [percent(requests - failures, requests), `of ${count(requests)} requests`, isLow];
}

function completion({ outlook, funnel }: Known, { fetched, failed, queued, toFetch }: Tally): Figure {
  const planned = sum(outlook?.completion ?? [], (round) => round.planned);
  const stored = sum(outlook?.completion ?? [], (round) => round.stored);
  if (planned > 0) return [percent(stored, planned), `of ${count(planned)} planned, on time`];
  if (fetched === 0 && failed > 0) return [NONE, 'nothing was fetched', true];
  if (toFetch < queued) return [percent(fetched, fetched + toFetch), `of the ${count(fetched + toFetch)} allowed`];
  const settled = sum(funnel?.verdicts ?? [], ({ urls }) => urls);
  return [percent(settled, settled + queued), `of ${count(settled + queued)} known URLs`];
}

function backlog({ jobs, queued }: Tally): Figure {
  const retrying = sum(jobs, (job) => job.retrying);
  return [count(queued), retrying > 0 ? `URLs, ${count(retrying)} to retry` : 'URLs'];
}

function timeLeft({ timeLeft, queued }: Tally): Figure {
  if (timeLeft) return [duration(timeLeft.seconds), timeLeft.why];
  return [NONE, queued > 0 ? 'not fetching' : 'nothing is queued'];
}

function tilesOf(known: Known): HTMLElement[] {
  const { account, traffic, funnel } = known;
  const tally = account?.tally;
  const unknown: Figure = [NONE, 'not known yet'];
  return [
    tile('Throughput', [traffic ? rate(traffic.requestsPerSecond) : NONE, 'requests a second']),
    tile('Success', success(known)),
    tile('Corpus', [funnel ? count(funnel.documents) : NONE, 'documents']),
    tile('Completion', tally ? completion(known, tally) : unknown),
    tile('Backlog', tally ? backlog(tally) : unknown),
    tile('Time left', tally ? timeLeft(tally) : unknown),
  ];
}

export function mountTiles(root: HTMLElement): Learn {
  const tiles = root.appendChild(part('tiles', 'wide'));
  const known: Known = {};
  const learn: Learn = (news) => show(tiles, ...tilesOf(Object.assign(known, news)));
  onAccount(({ account }) => learn({ account }));
  follow('outlook', inJob, (outlook) => learn({ outlook }), tiles);
  return learn;
}
