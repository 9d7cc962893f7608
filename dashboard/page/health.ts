import type { Heard } from './account.ts';
import { link } from './address.ts';
import { badge, byId, el, show } from './dom.ts';
import { clock, count } from './format.ts';
import { headlineOf } from './headline.ts';
import { storyOf } from './story.ts';
import type { Tally } from './wire.ts';

function troubleIn({ failing, failingHosts, alerts }: Tally): HTMLElement[] {
  const more = failingHosts - failing.length;
  return [
    ...failing.map(({ host, story }) => el('li', '', link(host, 'link', storyOf(host)), story.slice(host.length))),
    ...(more > 0 ? [el('li', '', `${count(more)} more are under Hosts.`)] : []),
    ...alerts.map(({ name, message, started_at }) =>
      el('li', '', badge('trouble', name), ` ${message} `, el('small', '', `since ${clock(started_at)}`)),
    ),
  ];
}

/** The card at the top of every view. */
export function drawHealth(heard: Heard): void {
  const { level, headline, notes, comeBack, isStale } = headlineOf(heard, Date.now());
  const { tally, advice } = heard.account ?? {};
  byId('health').className = `card ${level}`;
  byId('views').classList.toggle('stale', isStale);
  show(byId('headline'), headline);
  show(byId('alerts'), ...(tally ? troubleIn(tally) : []));
  show(byId('advice'), !isStale && advice);
  show(byId('notes'), notes.length > 0 && notes.join(' · '));
  show(byId('come-back'), ...(comeBack ? ['To come back to this page, run ', el('code', '', comeBack)] : []));
  document.title = level === 'trouble' ? '⚠ Weir' : 'Weir';
}
