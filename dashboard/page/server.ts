import { onAddress } from './address.ts';
import type { Answers } from './wire.ts';

export const REFRESH_MS = 2000;
/** A browser opens six connections to a server. In an outage questions hang, and must leave some for the account. */
const MOST_OPEN = 4;

export type Query = Record<string, string>;

/** The server answered, with an error. */
export class RefusalError extends Error {}

export function apiUrl(name: string, query: Query = {}): URL {
  const url = new URL(`api/${name}?${new URLSearchParams(query)}`, location.href);
  // The browser refuses to fetch a URL that holds credentials, and sends those it was given by itself.
  url.username = url.password = '';
  return url;
}

export async function askAtOnce<Name extends keyof Answers>(name: Name, query: Query): Promise<Answers[Name]> {
  const response = await fetch(apiUrl(name, query));
  if (!response.ok) throw new RefusalError(await response.text());
  return response.json();
}

const open = new Set<Promise<unknown>>();

export async function ask<Name extends keyof Answers>(name: Name, query: Query = {}): Promise<Answers[Name]> {
  while (open.size >= MOST_OPEN) await Promise.race(open);
  const answer = askAtOnce(name, query);
  const closed: Promise<unknown> = Promise.allSettled([answer]).then(() => open.delete(closed));
  open.add(closed);
  return answer;
}

/** Why a question got no answer, for people. */
export const describeFailure = (error: unknown): string =>
  error instanceof RefusalError ? error.message.trim() : 'Weir does not answer.';

const refreshers: (() => Promise<void>)[] = [];
let isPolling = true;

/** Asks again for all that is in view. Unless `goesOn`, those answers are the last. */
export async function refreshAll({ goesOn }: { goesOn: boolean }): Promise<void> {
  isPolling = goesOn;
  await Promise.all(refreshers.map((refresh) => refresh()));
}

/**
 * Keeps `part` of the page fresh while it is in view, and dims it while it is out of date. It asks again when a change
 * of the address changes the query, and every 2 s unless `polls` is false. Each part has its own loop, so a slow or
 * failing answer holds up no other. Gives a way to ask again at once, which drops any answer still on its way.
 */
export function follow<Name extends keyof Answers>(
  name: Name,
  queryOf: () => Query | undefined,
  draw: (answer: Answers[Name]) => void,
  part: HTMLElement,
  { polls = true } = {},
): () => Promise<void> {
  const wanted = () => (part.closest('[hidden]') ? undefined : queryOf());
  let turn = 0;
  let timer: number | undefined;
  let asked: string | undefined;
  let redraw = () => {};

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const own = ++turn;
    const query = wanted();
    if (asked !== JSON.stringify(query)) redraw = () => {};
    asked = JSON.stringify(query);
    part.classList.toggle('waiting', query !== undefined);
    if (!query) return;
    const outcome = await ask(name, query).then(
      (answer) => ({ answer }),
      (error) => ({ fault: describeFailure(error) }),
    );
    if (own !== turn) return;
    part.classList.remove('waiting');
    if (isPolling && !document.hidden && (polls || 'fault' in outcome)) timer = setTimeout(refresh, REFRESH_MS);
    if ('fault' in outcome) {
      part.dataset.fault = outcome.fault;
      return;
    }
    delete part.dataset.fault;
    redraw = () => draw(outcome.answer);
    redraw();
  }

  if (polls) document.addEventListener('visibilitychange', () => isPolling && !document.hidden && refresh());
  refreshers.push(refresh);
  // With the same query only its links change, which hold the rest of the address.
  queueMicrotask(() => onAddress(() => (asked === JSON.stringify(wanted()) ? redraw() : refresh())));
  return refresh;
}
