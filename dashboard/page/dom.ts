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

/** Leaves the page alone if nothing has changed or its text is being selected, and keeps the keyboard's place. */
export function show(id: string, ...children: Child[]): void {
  const target = byId(id);
  const draft = target.cloneNode() as HTMLElement;
  draft.append(...present(children));
  const selection = getSelection();
  if (draft.isEqualNode(target) || (selection?.isCollapsed === false && target.contains(selection.anchorNode))) return;
  const focused = target.contains(document.activeElement) ? document.activeElement?.textContent : undefined;
  target.replaceChildren(...draft.childNodes);
  [...target.querySelectorAll('button')]
    .find(({ textContent }) => textContent === focused)
    ?.focus({ preventScroll: true });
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

/** A `long` column is cut to fit. */
export type Column<Row> = [heading: string, kind: '' | 'number' | 'long', cell: (row: Row) => Child];

export function table<Row>(rows: Row[], ifEmpty: string, columns: Column<Row>[]): HTMLElement {
  if (rows.length === 0) return el('p', 'quiet', ifEmpty);
  function cellOf(row: Row, [, kind, cell]: Column<Row>): HTMLElement {
    const element = el('td', kind, cell(row));
    if (kind === 'long') element.title = element.textContent ?? '';
    return element;
  }
  return el(
    'table',
    'rows',
    el('thead', '', el('tr', '', ...columns.map(([heading, kind]) => el('th', kind, heading)))),
    el('tbody', '', ...rows.map((row) => el('tr', '', ...columns.map((column) => cellOf(row, column))))),
  );
}
