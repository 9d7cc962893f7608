export type Child = Node | string | false | undefined;

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

const present = (children: Child[]) => children.filter((child) => child !== false && child !== undefined);

/** The one way that the page is built. A string always becomes a text node, and never markup. */
export function el(tag: string, className: string, ...children: Child[]): HTMLElement {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...present(children));
  return element;
}

/** A place that `show` fills later. */
export function part(id: string, className = ''): HTMLElement {
  return Object.assign(el('div', className), { id });
}

export const card = (className: string, ...children: Child[]): HTMLElement =>
  el('section', `card ${className}`, ...children);

export const heading = (title: string, note = ''): HTMLElement => el('h2', '', `${title} `, el('small', '', note));

export const searchBox = (id: string, ariaLabel: string, placeholder: string): HTMLInputElement =>
  Object.assign(document.createElement('input'), { id, type: 'search', ariaLabel, placeholder });

/** `choices` are the labels, by value. */
export function menu(id: string, ariaLabel: string, choices: Record<string, string>): HTMLSelectElement {
  const select = Object.assign(document.createElement('select'), { id, ariaLabel });
  select.append(...Object.entries(choices).map(([value, label]) => new Option(label, value)));
  return select;
}

const controlsIn = (holder: HTMLElement) => [...holder.querySelectorAll<HTMLElement>('a[href], button')];
/** What tells a control from the others, even if the figure on it has changed. */
const keyOf = ({ dataset, textContent }: HTMLElement) => dataset.key ?? textContent;

/**
 * Leaves the page alone if nothing has changed or its text is being selected. The keyboard stays on its control, or if
 * that has gone, on the one in its place.
 */
export function show(target: HTMLElement, ...children: Child[]): void {
  const draft = target.cloneNode() as HTMLElement;
  draft.append(...present(children));
  const selection = getSelection();
  if (draft.isEqualNode(target) || (selection?.isCollapsed === false && target.contains(selection.anchorNode))) return;
  const before = controlsIn(target);
  const focused = before.find((control) => control === document.activeElement);
  target.replaceChildren(...draft.childNodes);
  if (!focused) return;
  const after = controlsIn(target);
  const same = after.find((control) => keyOf(control) === keyOf(focused));
  (same ?? after[before.indexOf(focused)] ?? after.at(-1))?.focus({ preventScroll: true });
}

export function button(label: string, className: string, onClick: () => void, isPressed?: boolean): HTMLElement {
  const element = el('button', className, label);
  if (isPressed !== undefined) element.setAttribute('aria-pressed', String(isPressed));
  element.addEventListener('click', onClick);
  return element;
}

export const badge = (tone: string, text = tone): HTMLElement => el('span', `badge ${tone}`, text);

export function bar(tone: string, side: 'width' | 'height', share: number): HTMLElement {
  const element = el('div', `fill ${tone}`);
  element.style[side] = `${share * 100}%`;
  return element;
}

/** A `long` column is cut to fit. A `name` is what its row is known by, and can be read however narrow the window. */
export type Column<Row> = [
  heading: string,
  kind: '' | 'number' | 'long' | 'name' | 'long name',
  cell: (row: Row) => Child,
];

export function table<Row>(rows: Row[], ifEmpty: string, columns: Column<Row>[]): HTMLElement {
  if (rows.length === 0) return el('p', 'quiet', ifEmpty);
  function cellOf(row: Row, [, kind, cell]: Column<Row>): HTMLElement {
    const element = el('td', kind, cell(row));
    if (kind.startsWith('long')) element.title = element.textContent ?? '';
    return element;
  }
  return el(
    'table',
    'rows',
    el('thead', '', el('tr', '', ...columns.map(([heading, kind]) => el('th', kind, heading)))),
    el('tbody', '', ...rows.map((row) => el('tr', '', ...columns.map((column) => cellOf(row, column))))),
  );
}
