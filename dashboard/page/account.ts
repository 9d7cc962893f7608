import { inJob, onAddress } from './address.ts';
import { askAtOnce, REFRESH_MS, RefusalError, refreshAll } from './server.ts';
import type { Account } from './wire.ts';

/** What the page last heard of the crawl. */
export interface Heard {
  account?: Account;
  /** When, by `Date.now()`. */
  at: number;
  /** Set if the latest question failed: to the server's own words, or to nothing if there was no answer. */
  fault?: string;
}

/** Tells this page from others, so that a server that is ending can wait until each has its final figures. */
const viewer = String(Math.random()).slice(2);
const listeners: ((heard: Heard) => void)[] = [];
let heard: Heard = { at: Date.now() };

/** Calls `listener` now, at each answer, and every second between, since what was heard grows old. */
export function onAccount(listener: (heard: Heard) => void): void {
  listeners.push(listener);
  listener(heard);
}

function tell(): void {
  for (const listener of listeners) listener(heard);
}

/** It goes on in a hidden tab too, which would otherwise miss the end of the crawl. */
export function followAccount(): void {
  let turn = 0;
  let timer: number | undefined;
  let job: string | undefined;

  async function hear(account: Account): Promise<void> {
    const hasTurned = account.isFinal !== (heard.account?.isFinal ?? false);
    if (hasTurned) await refreshAll({ goesOn: !account.isFinal });
    heard = { account, at: Date.now() };
    if (hasTurned && account.isFinal) await askAtOnce('leave', { viewer }).catch(() => {});
  }

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const own = ++turn;
    try {
      const account = await askAtOnce('account', { ...inJob(), viewer: heard.account?.isFinal ? '' : viewer });
      if (own === turn) await hear(account);
    } catch (error) {
      if (own === turn) heard = { ...heard, fault: error instanceof RefusalError ? error.message.trim() : '' };
    }
    if (own !== turn) return;
    timer = setTimeout(refresh, REFRESH_MS);
    tell();
  }

  onAddress(() => {
    if (job === inJob().job) return tell();
    job = inJob().job;
    void refresh();
  });
  setInterval(tell, 1000);
}
