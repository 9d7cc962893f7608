/**
 * Runs one page in a tab until it has settled: it waits for no request, and what it shows has stopped changing. That
 * takes half a second once its text is there, and a few seconds while it is not, since a timer may yet bring it. A little
 * text may be only the application's frame, so such a page is also waited for while one of its timers runs.
 *
 * The page's time limit does not run while it waits for a request, or a host's slow pace would count against it.
 */
import { withGrace } from '../../support/grace.ts';
import { sleep } from '../../support/wait.ts';
import type { PageRequests, Reply } from './page-requests.ts';
import { AWAITS_TIMER, CONTENT_SIZE, snapshotWithin } from './page-scripts.ts';
import type { Answerer, Tab } from './tab.ts';

const LOOK_EVERY_MS = 125;
const QUIET_WITH_TEXT_MS = 500;
const QUIET_WITHOUT_TEXT_MS = 4000;
/** A clock or a counter changes a page by less than this. */
const LEAST_CHANGE = 20;
/** With the waits for requests. Scripts that have come stay in the cache, so another try gets further. */
const LONGEST_VISIT_MS = 5 * 60_000;
/** A page that has its text waits no longer than this for requests that change nothing. */
const LONGEST_QUIET_MS = 15_000;
const SNAPSHOT_WITHIN_MS = 5000;

/** How much text of its own a page shows. */
export type TextShown = 'none' | 'some' | 'ample';

export interface VisitPlan {
  url: string;
  document: Reply;
  requests: PageRequests;
  limitMs: number;
  maxBytes: number;
  signal: AbortSignal;
  textIn(html: Buffer): TextShown;
}

export type VisitEnd =
  /** `movedTo` is where a script tried to send the visitor. */
  | { html: Buffer; movedTo?: string }
  | { fault: 'timeout' | 'crash' | 'closed' | 'aborted' | 'incomplete' | 'too-large' };

export class Visit {
  readonly #tab: Tab;
  readonly #plan: VisitPlan;
  #isServed = false;
  #isOver = false;
  #isTimeUp = false;
  #movedTo?: string;
  #requestedAt = 0;

  constructor(tab: Tab, plan: VisitPlan) {
    this.#tab = tab;
    this.#plan = plan;
  }

  async run(): Promise<VisitEnd> {
    const end = await Promise.race([this.#settle(), this.#supervise()]);
    this.#isOver = true;
    return end;
  }

  /** The page's document is the one that Weir has fetched. Any other is left to the frontier. */
  readonly #answer: Answerer = async (request, isNavigation) => {
    const { url, document, requests } = this.#plan;
    if (isNavigation && !this.#isServed) {
      this.#isServed = true;
      return requests.withoutJobCookies(document, url);
    }
    if (isNavigation && request.method === 'GET') this.#movedTo ??= request.url;
    const { answered } = requests;
    const reply = await requests.answer(request);
    if (requests.answered > answered) this.#requestedAt = performance.now();
    return reply;
  };

  /** A script that never ends leaves every look at the page unanswered, so the limits are kept from outside. */
  async #supervise(): Promise<VisitEnd> {
    const { requests, limitMs, signal } = this.#plan;
    const endsAt = performance.now() + Math.max(LONGEST_VISIT_MS, limitMs);
    let overdueMs = 0;
    for (let spentMs = 0; !this.#isOver && overdueMs < SNAPSHOT_WITHIN_MS; await sleep(LOOK_EVERY_MS)) {
      if (signal.aborted) return { fault: 'aborted' };
      if (this.#tab.lost) return { fault: this.#tab.lost };
      if (requests.open === 0) spentMs += LOOK_EVERY_MS;
      this.#isTimeUp = spentMs > limitMs || performance.now() > endsAt;
      if (this.#isTimeUp) overdueMs += LOOK_EVERY_MS;
    }
    return { fault: 'timeout' };
  }

  async #settle(): Promise<VisitEnd> {
    const { url, requests, textIn } = this.#plan;
    await this.#tab.go(url, this.#answer);
    let size = -1;
    let changedAt = performance.now();
    /** Taken since the last change. */
    let latest: { html: Buffer; text: TextShown } | undefined;
    for (; !this.#isOver && !this.#isTimeUp; await sleep(LOOK_EVERY_MS)) {
      const shown = Number(await this.#tab.evaluate(CONTENT_SIZE));
      const now = performance.now();
      const isLoaded = shown >= 0 || this.#movedTo !== undefined;
      if (!isLoaded || size < 0 !== shown < 0 || Math.abs(shown - size) >= LEAST_CHANGE) {
        if (isLoaded) requests.pageChanged();
        [size, changedAt, latest] = [shown, now, undefined];
      }
      const quietMs = requests.open > 0 ? 0 : now - Math.max(changedAt, this.#requestedAt);
      if (quietMs >= QUIET_WITHOUT_TEXT_MS || (quietMs >= QUIET_WITH_TEXT_MS && this.#movedTo)) break;
      if (quietMs < QUIET_WITH_TEXT_MS && now - changedAt < LONGEST_QUIET_MS) continue;
      const html = latest ? undefined : await this.#snapshot();
      if (html === 'too-large') return { fault: html };
      if (html) latest = { html, text: textIn(html) };
      if (latest?.text === 'ample') return { html: latest.html };
      if (latest?.text === 'some' && !(await this.#tab.evaluate(AWAITS_TIMER))) return { html: latest.html };
    }
    return this.#readAsItStands();
  }

  async #readAsItStands(): Promise<VisitEnd> {
    const { requests, textIn } = this.#plan;
    const isCutShort = this.#isTimeUp && requests.open > 0;
    const html = await withGrace(this.#snapshot(), SNAPSHOT_WITHIN_MS);
    if (!html) return { fault: this.#tab.lost ?? 'timeout' };
    if (html === 'too-large') return { fault: html };
    if (isCutShort && !this.#movedTo && textIn(html) === 'none') return { fault: 'incomplete' };
    return { html, movedTo: this.#movedTo };
  }

  async #snapshot(): Promise<Buffer | 'too-large' | undefined> {
    const { maxBytes } = this.#plan;
    const html = await this.#tab.evaluate(snapshotWithin(maxBytes));
    if (typeof html !== 'string') return typeof html === 'number' ? 'too-large' : undefined;
    return Buffer.byteLength(html) > maxBytes ? 'too-large' : Buffer.from(html);
  }
}
