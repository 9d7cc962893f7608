import { followAccount, onAccount } from './account.ts';
import { bind, choiceOf, go, link, offer, onAddress } from './address.ts';
import { byId, el, show } from './dom.ts';
import { drawHealth } from './health.ts';
import { followStory, storyOf } from './story.ts';
import { VIEWS } from './views.ts';

const roots = new Map<string, HTMLElement>();

function showView(): void {
  const shown = choiceOf('view', Object.keys(VIEWS));
  const tabs = Object.entries(VIEWS).map(([view, [title]]) => link(title, 'tab', { view }, view === shown));
  show(byId('view-tabs'), ...tabs);
  for (const [view, root] of roots) root.hidden = view !== shown;
  if (roots.has(shown)) return;
  const root = el('div', 'view');
  root.dataset.view = shown;
  roots.set(shown, byId('views').appendChild(root));
  VIEWS[shown]?.[1](root);
}

const job = byId<HTMLSelectElement>('job');
bind(job, 'job', { page: '' });
bind(byId<HTMLSelectElement>('span'), 'span');
byId('explain').addEventListener('submit', (event) => {
  event.preventDefault();
  go(storyOf(byId<HTMLInputElement>('target').value.trim()));
});
onAddress(showView);
onAccount(drawHealth);
onAccount(({ account }) => {
  for (const name of account?.jobNames ?? []) offer(job, name);
});
followAccount();
followStory();
