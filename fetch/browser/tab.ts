import type { Browser, BrowserContext, CDPSession } from 'playwright-core';
import { withGrace } from '../../support/grace.ts';
import type { BrowserRequest, Reply } from './page-requests.ts';
import { WATCH_TIMERS, WITHOUT_PEERS } from './page-scripts.ts';

/** Tall, so that what a page loads only once it is in view is loaded. */
const VIEWPORT = { width: 1280, height: 4000 };
const LEAVE_WITHIN_MS = 3000;
/** The body has been unpacked, and the rest would have the browser do things of its own. */
const UNSHOWN_HEADERS =
  /^(?:content-(?:encoding|length|disposition)|transfer-encoding|connection|link|refresh|alt-svc|nel|report.*|cross-origin-(?:opener|embedder)-policy|speculation-rules)$/;

/** Undefined fails the request. `isNavigation` is set if it is for the tab's own document. */
export type Answerer = (request: BrowserRequest, isNavigation: boolean) => Promise<Reply | undefined>;

const refuseAll: Answerer = async () => undefined;
/** A call fails only if the page or the browser has gone, which `lost` reports. */
const ignore = () => undefined;

const fieldsOf = (headers: Reply['headers']) =>
  Object.entries(headers).flatMap(([name, lines]) =>
    UNSHOWN_HEADERS.test(name) ? [] : lines.split('\n').map((value) => ({ name, value })),
  );

/** One page of the browser, with cookies and storage of its own. Every request that it makes goes to an `Answerer`. */
export class Tab {
  /** Set once the tab is of no more use. */
  lost?: 'crash' | 'closed';
  uses = 0;
  readonly #context: BrowserContext;
  readonly #session: CDPSession;
  #answer = refuseAll;

  static async open(browser: Browser, userAgent: string): Promise<Tab> {
    const context = await browser.newContext({ userAgent, viewport: VIEWPORT, acceptDownloads: false });
    await context.addInitScript(WITHOUT_PEERS + WATCH_TIMERS);
    const page = await context.newPage();
    const session = await context.newCDPSession(page);
    const tab = new Tab(context, session);
    context.on('page', (popup) => popup.close().catch(ignore));
    page.on('crash', () => Object.assign(tab, { lost: 'crash' }));
    page.on('close', () => Object.assign(tab, { lost: tab.lost ?? 'closed' }));
    // Playwright's own routes let the next hop of a redirect pass unasked, so the protocol is used directly.
    const { frameTree } = await session.send('Page.getFrameTree');
    session.on('Fetch.requestPaused', ({ requestId, request, resourceType: type, frameId }) => {
      const isNavigation = type === 'Document' && frameId === frameTree.frame.id;
      tab.#reply(requestId, { ...request, type }, isNavigation).catch(ignore);
    });
    await session.send('Fetch.enable');
    return tab;
  }

  private constructor(context: BrowserContext, session: CDPSession) {
    this.#context = context;
    this.#session = session;
  }

  /** Resolves once the document has begun to load. */
  async go(url: string, answer: Answerer): Promise<void> {
    this.uses++;
    this.#answer = answer;
    await this.#session.send('Page.navigate', { url }).catch(ignore);
  }

  /** Undefined if the code throws. It does not resolve while a script of the page runs. */
  async evaluate(code: string): Promise<unknown> {
    // What is thrown would be sent back whole, whatever its size.
    const expression = `try { ${code} } catch {}`;
    const evaluated = await this.#session.send('Runtime.evaluate', { expression, returnByValue: true }).catch(ignore);
    return evaluated?.result.value;
  }

  /** Unloads the page, so that its scripts stop. Returns whether the tab can take another. */
  async leave(): Promise<boolean> {
    this.#answer = refuseAll;
    if (this.lost) return false;
    const left = this.#session.send('Page.navigate', { url: 'about:blank' }).then(() => this.evaluate('location.href'));
    return (await withGrace(left.catch(ignore), LEAVE_WITHIN_MS)) === 'about:blank';
  }

  async close(): Promise<void> {
    await withGrace(this.#context.close().catch(ignore), LEAVE_WITHIN_MS);
  }

  async #reply(requestId: string, request: BrowserRequest, isNavigation: boolean): Promise<void> {
    const reply = await this.#answer(request, isNavigation);
    // An aborted navigation leaves the page as it is, where any other failure would show an error page.
    const fail = () => this.#session.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    if (!reply) return void (await fail());
    const { status, headers, body } = reply;
    const response = { responseCode: status, responsePhrase: 'OK', responseHeaders: fieldsOf(headers) };
    await this.#session
      .send('Fetch.fulfillRequest', { requestId, ...response, body: body.toString('base64') })
      .catch(fail);
  }
}
