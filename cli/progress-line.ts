import { type Account, describeFailing, describeTimeLeft } from '../runtime/account.ts';
import type { JobProgress, Progress } from '../runtime/progress.ts';
import { formatCount, formatDuration } from './format.ts';
import { terminal } from './terminal.ts';

const RATE_SPAN_MS = 5000;
/** Off a terminal, progress goes to the log this often. */
const LOG_EVERY_MS = 30_000;
/** A host that goes on failing is named again this often. */
const REMIND_EVERY_MS = 60_000;
const NAMED_HOSTS = 3;

/** What the crawl waits for, or how long it has left, in a few words. */
function outlookOf({ failing, timeLeft, toFetch, at }: Account): string | undefined {
  const waiting = failing.filter(({ queued }) => queued > 0);
  const [worst] = waiting;
  const isAllFailing = waiting.reduce((sum, { queued }) => sum + queued, 0) >= toFetch;
  if (worst && isAllFailing) return `waiting for ${worst.host} (${worst.cause})`;
  return (
    timeLeft && describeTimeLeft({ ...timeLeft, seconds: Math.max(1, timeLeft.seconds - (Date.now() - at) / 1000) })
  );
}

/** Gives the listeners of a crawl that keep the progress line up to date, and that name the hosts that it waits for. */
export function progressLine(): { onProgress(progress: Progress): void; onAccount(account: Account): void } {
  const startedAt = performance.now();
  const samples: { at: number; fetched: number }[] = [];
  const namedAt = new Map<string, number>();
  let loggedAt = startedAt;
  let latest: Account | undefined;

  function onProgress({ jobs, published }: Progress): void {
    const total = (pick: (job: JobProgress) => number) => jobs.reduce((sum, job) => sum + pick(job), 0);
    const now = { at: performance.now(), fetched: total(({ fetched }) => fetched) };
    samples.push(now);
    while (now.at - (samples[0]?.at ?? now.at) > RATE_SPAN_MS) samples.shift();
    const [then = now] = samples;
    const rate = ((now.fetched - then.fetched) * 1000) / Math.max(1000, now.at - then.at);
    const failed = total((job) => job.failed);
    const line = [
      `${formatCount(now.fetched)} fetched (${rate.toFixed(rate < 10 ? 1 : 0)}/s)`,
      `${formatCount(published)} kept`,
      `${formatCount(total(({ queued, retrying }) => queued + retrying))} queued`,
      failed > 0 && `${formatCount(failed)} failed`,
      formatDuration((now.at - startedAt) / 1000),
      latest && outlookOf(latest),
    ]
      .filter(Boolean)
      .join(' · ');

    terminal.showProgress(line);
    if (terminal.isLive || now.at - loggedAt < LOG_EVERY_MS) return;
    loggedAt = now.at;
    terminal.log.info(line);
  }

  function onAccount(account: Account): void {
    latest = account;
    for (const [host, at] of namedAt) if (account.at - at >= REMIND_EVERY_MS) namedAt.delete(host);
    for (const failing of account.failing) {
      if (failing.queued === 0 || namedAt.has(failing.host) || namedAt.size >= NAMED_HOSTS) continue;
      namedAt.set(failing.host, account.at);
      terminal.log.info(`Waiting for ${describeFailing(failing, account.at)}`, { ...failing });
    }
  }

  return { onProgress, onAccount };
}
