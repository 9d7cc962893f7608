import { choiceOf, inJob, link, onAddress } from '../address.ts';
import type { Sample } from '../corpus/wire.ts';
import { button, card, el, heading, part, show } from '../dom.ts';
import { readableUrl } from '../format.ts';
import { describeFailure, follow } from '../server.ts';
import { decisionParts, pageParts } from './draw.ts';
import { Queue } from './queue.ts';
import { send } from './send.ts';
import type { Action, Decisions } from './wire.ts';

const QUEUES = { held: 'Held pages', sample: 'Sample of the corpus' };
const DONE = { accept: 'Accepted', reject: 'Rejected', undo: 'Undid the decision on' };
const OFF = [
  'Reviewing is off, so pages can only be read. To decide them, run ',
  el('code', '', 'weir dashboard --reviewing'),
];

type Page = Pick<Sample, 'job' | 'id' | 'url'>;

const chosenQueue = () => choiceOf('queue', Object.keys(QUEUES));

/** A key is not for this view while the user types elsewhere, and one that is held down must not decide unread pages. */
const isCommand = ({ target, repeat, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean =>
  !(repeat || ctrlKey || metaKey || altKey || (target as Element).closest('input, select, dialog'));

function keyButton(key: string, label: string, act: () => void): HTMLButtonElement {
  const element = button(label, '', act) as HTMLButtonElement;
  element.append(el('kbd', '', key));
  element.ariaKeyShortcuts = key;
  return element;
}

export function mountReview(root: HTMLElement): void {
  const [tabs, reader, tally] = [el('nav', 'tabs'), part('reader'), part('decisions')];
  const [offNote, status] = [el('p', 'off'), Object.assign(part('review-status', 'quiet crawled'), { role: 'status' })];
  /** The pages that were decided since this one was loaded, for the key that undoes. */
  let decided: Page[] = [];
  let queue: Queue;
  /** Only a page that is on the screen can be decided. */
  let shown: Sample | undefined;
  let turn = 0;

  async function showCurrent(): Promise<void> {
    const own = ++turn;
    shown = undefined;
    reader.ariaBusy = 'true';
    const outcome = await queue.current().catch(describeFailure);
    if (own !== turn) return;
    shown = typeof outcome === 'object' ? outcome : undefined;
    reader.ariaBusy = 'false';
    reader.dataset.id = shown?.id ?? '';
    const nothing = typeof outcome === 'string' ? outcome : 'No more pages wait here.';
    reader.replaceChildren(el('div', '', ...(shown ? pageParts(shown) : [el('p', 'quiet', nothing)])));
    if (root.getBoundingClientRect().top < 0) root.scrollIntoView();
  }

  function move(steps: number): void {
    queue.move(steps);
    void showCurrent();
  }

  async function take(action: Action, page: Page): Promise<void> {
    decided = decided.filter(({ id }) => id !== page.id).concat(action === 'undo' ? [] : page);
    const fault = await send(action, page).catch(describeFailure);
    if (fault) decided = decided.filter((each) => each !== page);
    status.classList.toggle('fault', Boolean(fault));
    status.textContent = fault
      ? `Could not ${action} ${readableUrl(page.url)}: ${fault}`
      : `${DONE[action]} ${readableUrl(page.url)}`;
    void refreshDecisions();
  }

  function decide(action: Action): void {
    if (!shown) return;
    void take(action, shown);
    move(1);
  }

  async function undo(page = decided.at(-1)): Promise<void> {
    if (!page) return status.replaceChildren('No decision has been made since this page was loaded.');
    // The page comes back once the server has it as it was, and until then no key may decide the one that it replaces.
    [shown, turn] = [undefined, turn + 1];
    await take('undo', page);
    queue.turnTo(page.id);
    await showCurrent();
  }

  const deciders = [
    keyButton('A', 'Accept', () => decide('accept')),
    keyButton('R', 'Reject', () => decide('reject')),
    keyButton('U', 'Undo', () => undo()),
  ];
  const buttons = [...deciders, keyButton('K', 'Back', () => move(-1)), keyButton('J', 'Skip', () => move(1))];
  document.addEventListener('keydown', (event) => {
    if (root.hidden || !isCommand(event)) return;
    buttons.find(({ ariaKeyShortcuts }) => ariaKeyShortcuts === event.key.toUpperCase())?.click();
  });

  function drawDecisions(decisions: Decisions): void {
    for (const each of deciders) each.disabled = !decisions.isOn;
    offNote.replaceChildren(...(decisions.isOn ? [] : OFF));
    show(tally, ...decisionParts(decisions, undo));
  }

  const controls = el('div', 'controls', el('div', 'bar', tabs, el('div', 'keys push', ...buttons)), offNote, status);
  root.append(el('div', 'review wide', card('', controls, reader), card('', heading('Decisions'), tally)));
  const refreshDecisions = follow('decisions', inJob, drawDecisions, tally);

  let asked = '';
  onAddress(() => {
    const query = { ...inJob(), queue: chosenQueue() };
    show(
      tabs,
      ...Object.entries(QUEUES).map(([name, title]) => link(title, 'tab', { queue: name }, name === query.queue)),
    );
    if (root.hidden || asked === JSON.stringify(query)) return;
    asked = JSON.stringify(query);
    queue = new Queue(query);
    void showCurrent();
  });
}
