import { apiUrl, RefusalError } from '../server.ts';
import { type Action, DECISION_HEADER } from './wire.ts';

let last: Promise<unknown> = Promise.resolve();

/** The reader does not wait for the server, so each decision waits for the one before it, and none overtakes another. */
export function send(action: Action, { job, id }: { job: string; id: string }): Promise<void> {
  const sent = last.then(async () => {
    const response = await fetch(apiUrl('review', { action, job, id }), {
      method: 'POST',
      headers: { [DECISION_HEADER]: '1' },
    });
    if (!response.ok) throw new RefusalError(await response.text());
  });
  last = sent.catch(() => {});
  return sent;
}
