import type { Alert } from '../schemas/records/alert.ts';
import type { Log } from '../support/log.ts';
import { sleep } from '../support/wait.ts';

const TIMEOUT_MS = 5000;
const WAITS_MS = [0, 1000, 4000];

/** `text` is what Slack and its like show. */
function bodyOf({ name, subject, message, worker, started_at, ended_at }: Alert): string {
  const state = ended_at === null ? 'firing' : 'ended';
  const times = { started_at: new Date(started_at), ended_at: ended_at && new Date(ended_at) };
  return JSON.stringify({ text: `Weir alert ${state}: ${message}`, state, name, subject, message, worker, ...times });
}

/** Returns why it failed, if it did. The URL is often a secret, so no error's own words are passed on. */
async function post(address: string, body: string): Promise<string | undefined> {
  const url = new URL(address);
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  try {
    if (url.username) {
      headers.authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`;
      url.username = url.password = '';
    }
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch {
    return 'it did not answer';
  }
}

/** Tries a few times, and never rejects. */
export async function callWebhook(address: string, alert: Alert, log: Log): Promise<void> {
  let failure: string | undefined;
  for (const waitMs of WAITS_MS) {
    await sleep(waitMs);
    failure = await post(address, bodyOf(alert));
    if (!failure) return;
  }
  log.warn(`The webhook was not told of the alert ${alert.name}: ${failure}.`, { alert: alert.name });
}
