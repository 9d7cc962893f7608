/** All that the page shows follows from its address, as in `#view=pages&job=news`. So reloads, links and Back work. */
import { el } from './dom.ts';

/** An empty value removes its key. */
export type Change = Record<string, string>;

const current = () => new URLSearchParams(location.hash.slice(1));

export const param = (key: string, fallback = ''): string => current().get(key) || fallback;

/** The value of `key` if it is one of `choices`, and else the first of them, since anyone can edit an address. */
export const choiceOf = <Choice extends string>(key: string, choices: readonly Choice[]): Choice =>
  choices.find((choice) => choice === param(key)) ?? (choices[0] as Choice);

function hrefOf(change: Change): string {
  const entries = Object.entries({ ...Object.fromEntries(current()), ...change });
  return `#${new URLSearchParams(entries.filter(([, value]) => value !== ''))}`;
}

/** With `replace`, Back passes over the address that is left. */
export function go(change: Change, { replace = false } = {}): void {
  if (replace) location.replace(hrefOf(change));
  else location.hash = hrefOf(change);
}

/** Calls `listener` now, and whenever the address changes. */
export function onAddress(listener: () => void): void {
  addEventListener('hashchange', listener);
  listener();
}

export function link(label: string, className: string, change: Change, isCurrent = false): HTMLElement {
  const element = el('a', className, label);
  element.setAttribute('href', hrefOf(change));
  element.dataset.key = JSON.stringify(change);
  if (isCurrent) element.setAttribute('aria-current', 'true');
  return element;
}

const TYPING_PAUSE_MS = 350;

/** Keeps a control and a key of the address equal. `also` is changed with it. */
export function bind(control: HTMLInputElement | HTMLSelectElement, key: string, also: Change = {}): void {
  const fallback = control.value;
  let timer: number | undefined;
  function write(): void {
    timer = undefined;
    // A search is one step back, however many letters it has.
    const replace = control instanceof HTMLInputElement && param(key) !== '' && control.value !== '';
    go({ ...also, [key]: control.value === fallback ? '' : control.value }, { replace });
  }
  control.addEventListener('input', () => {
    clearTimeout(timer);
    // Each search is a query over a whole table, so it waits for a pause.
    if (control instanceof HTMLInputElement) timer = setTimeout(write, TYPING_PAUSE_MS);
    else write();
  });
  onAddress(() => {
    const value = param(key, fallback);
    if (timer !== undefined || control.value === value) return;
    if (control instanceof HTMLSelectElement) offer(control, value);
    control.value = value;
  });
}

export function offer(select: HTMLSelectElement, value: string): void {
  if (![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
}

export const inJob = () => ({ job: param('job') });
export const inPeriod = () => ({ job: param('job'), span: param('span', '15m') });
