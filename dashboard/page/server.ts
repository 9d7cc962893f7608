import type { Answers } from './wire.ts';

const REFRESH_MS = 2000;
const TYPING_PAUSE_MS = 250;

export type Query = Record<string, string>;

export async function ask<Name extends keyof Answers>(name: Name, query: Query = {}): Promise<Answers[Name]> {
  const url = new URL(`api/${name}?${new URLSearchParams(query)}`, location.href);
  // The browser refuses to fetch a URL that holds credentials, and sends those it was given by itself.
  url.username = url.password = '';
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Keeps one part of the page fresh while the tab is in view. Each has its own loop, so a slow or failing answer holds
 * up no other. Gives a way to ask again at once, which drops any answer still on its way.
 */
export function follow<Name extends keyof Answers>(
  name: Name,
  queryOf: () => Query | undefined,
  draw: (answer: Answers[Name]) => void,
  onOutcome: (hasFailed: boolean) => void,
): () => void {
  let turn = 0;
  let timer: number | undefined;

  async function refresh(): Promise<void> {
    clearTimeout(timer);
    const own = ++turn;
    const query = queryOf();
    const answer = query && (await ask(name, query).catch(() => undefined));
    if (own !== turn) return;
    if (!document.hidden) timer = setTimeout(refresh, REFRESH_MS);
    if (query) onOutcome(!answer);
    if (answer) draw(answer);
  }

  document.addEventListener('visibilitychange', () => document.hidden || refresh());
  queueMicrotask(refresh);
  return refresh;
}

/** Dims a part of the page while what it shows is out of date. */
export const dimming = (element: Element) => (hasFailed: boolean) =>
  void element.closest('section')?.classList.toggle('stale', hasFailed);

/** Waits for a pause, since each search is a query over a whole table. */
export function afterTyping(search: () => void): () => void {
  let timer: number | undefined;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  };
}
