import type { Heard } from './account.ts';
import { duration } from './format.ts';
import type { Health } from './wire.ts';

/** Three answers have been missed by then. */
const OLD_MS = 6000;

export interface Headline extends Health {
  /** The command that serves the page again, if its server has gone or may have. */
  comeBack?: string;
  /** Nothing on the page is being refreshed, though the crawl may have moved on. */
  isStale: boolean;
}

/** The server's account, with what only the page can know: whether that server still answers. */
export function headlineOf({ account, at, fault }: Heard, now: number): Headline {
  const ageMs = now - at + (account?.tally?.ageMs ?? 0);
  const age = account?.tally && ageMs > OLD_MS ? [`These figures are ${duration(ageMs / 1000)} old`] : [];
  const comeBack = account?.comeBack;
  if (account?.isFinal) {
    // A fleet goes on without the process that served the page.
    const goesOn = account.level === 'good' || account.state === 'crawling';
    if (goesOn) return { level: 'idle', headline: 'The dashboard has stopped', notes: age, comeBack, isStale: true };
    return { ...account, comeBack, isStale: false };
  }
  if (fault) return { level: 'trouble', headline: `Cannot read the crawl: ${fault}`, notes: age, isStale: true };
  if (fault === '' || now - at > OLD_MS) {
    const guess = fault === '' ? 'Its process may have been killed' : 'Its process may be suspended or overloaded';
    return { level: 'trouble', headline: 'Weir does not answer', notes: [...age, guess], comeBack, isStale: true };
  }
  if (!account) return { level: 'idle', headline: 'Loading', notes: [], isStale: false };
  return { level: account.level, headline: account.headline, notes: [...age, ...account.notes], isStale: false };
}
