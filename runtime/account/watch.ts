import { defer, repeat, switchMap, timer } from 'rxjs';
import { type Account, accountOf } from '../account.ts';
import type { Facts } from './facts.ts';

const EVERY_MS = 2000;
/** The rest after a reading is this many times what it took, so that a large or busy crawl is asked less often. */
const REST_FACTOR = 30;

/** Gives the account every few seconds, until the function that it returns is called. */
export function watchAccount(
  read: () => Promise<Facts>,
  onAccount: (account: Account) => void,
  onError: (error: unknown) => void,
): () => void {
  let restMs = EVERY_MS;
  let lastTookMs = 0;
  async function readOnce(): Promise<Account | undefined> {
    const startedAt = performance.now();
    const facts = await read().catch((error) => void onError(error));
    const tookMs = performance.now() - startedAt;
    // One slow reading may only have met a start-up or an outage, so the quicker of the last two counts.
    restMs = Math.max(EVERY_MS, Math.min(tookMs, lastTookMs) * REST_FACTOR);
    lastTookMs = tookMs;
    return facts && accountOf(facts);
  }
  const watching = defer(() => timer(restMs))
    .pipe(switchMap(readOnce), repeat())
    .subscribe((account) => account && onAccount(account));
  return () => watching.unsubscribe();
}
