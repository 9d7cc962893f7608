import { badge, byId, el, show, table } from './dom.ts';
import { clock } from './format.ts';
import type { Fleet, Health } from './wire.ts';

export function drawHealth({ level, headline, notes }: Health): void {
  byId('health').className = `card wide ${level}`;
  show('headline', headline);
  show('notes', notes.length > 0 && notes.join(' · '));
  document.title = level === 'trouble' ? '⚠ Weir' : 'Weir';
}

export function drawAlerts({ alerts }: Fleet): void {
  show(
    'alerts',
    ...alerts
      .filter(({ ended_at }) => ended_at === null)
      .map(({ name, message, started_at }) =>
        el('li', '', badge('trouble', name), ` ${message} `, el('small', '', `since ${clock(started_at)}`)),
      ),
  );
  show(
    'past-alerts',
    table(
      alerts.filter(({ ended_at }) => ended_at !== null),
      'None.',
      [
        ['Began', '', ({ started_at }) => clock(started_at)],
        ['Alert', '', ({ name }) => badge('idle', name)],
        ['Last word', 'long', ({ message }) => message],
      ],
    ),
  );
}
