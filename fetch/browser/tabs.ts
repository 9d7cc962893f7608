import type { Browser } from 'playwright-core';
import { withGrace } from '../../support/grace.ts';
import { type BrowserSettings, launch } from './launch.ts';
import { watchMemory } from './memory-watch.ts';
import { Tab } from './tab.ts';
import { TabQueue } from './tab-queue.ts';

/** Pages leak, so a tab is replaced after this many. */
const MAX_USES = 100;
const CLOSE_WHEN_IDLE_MS = 60_000;
const OPEN_WITHIN_MS = 60_000;

/** Who may share a tab, and so its cookies. */
export interface TabOwner {
  job: string;
  origin: string;
  userAgent: string;
}

/**
 * The worker's one browser, which is started when a page first needs it, and again after a crash or a long rest. A new
 * tab costs about as much as a page, so each is kept for further pages of the same site.
 */
export class Tabs {
  /** When a page was last ended for taking too much memory. */
  killedAt = 0;
  readonly #settings: BrowserSettings;
  readonly #queue: TabQueue;
  /** The least recently used comes first. */
  #idle: { key: string; tab: Tab }[] = [];
  #busy = 0;
  #browser?: Promise<Browser>;
  #idleTimer?: NodeJS.Timeout;

  constructor(settings: BrowserSettings) {
    this.#settings = settings;
    this.#queue = new TabQueue(settings.browserTabs);
  }

  /** Waits for a free tab. Undefined if `signal` has aborted by then. Rejects if the browser cannot give one. */
  async with<Result>(owner: TabOwner, signal: AbortSignal, use: (tab: Tab) => Promise<Result>) {
    const key = JSON.stringify(owner);
    return this.#queue.during(key, async () => {
      if (signal.aborted) return undefined;
      clearTimeout(this.#idleTimer);
      this.#busy++;
      try {
        const tab = await this.#take(key, owner.userAgent);
        const result = await use(tab);
        if (tab.uses < MAX_USES && !signal.aborted && (await tab.leave())) this.#idle.push({ key, tab });
        else await tab.close();
        return result;
      } finally {
        if (--this.#busy === 0) this.#idleTimer = setTimeout(() => this.close(), CLOSE_WHEN_IDLE_MS).unref();
      }
    });
  }

  async close(): Promise<void> {
    const browser = this.#browser;
    clearTimeout(this.#idleTimer);
    this.#browser = undefined;
    this.#idle = [];
    // One that did not start, or has crashed, needs no closing.
    await browser?.then((each) => each.close()).catch(() => {});
  }

  async #take(key: string, userAgent: string): Promise<Tab> {
    const place = this.#idle.findIndex((each) => each.key === key && !each.tab.lost);
    const [own] = place < 0 ? [] : this.#idle.splice(place, 1);
    if (own) return own.tab;
    if (this.#idle.length + this.#busy > this.#settings.browserTabs) await this.#idle.shift()?.tab.close();
    this.#browser ??= this.#start();
    const tab = await withGrace(Tab.open(await this.#browser, userAgent), OPEN_WITHIN_MS);
    if (tab) return tab;
    await this.close();
    throw new Error('the browser has stopped answering');
  }

  #start(): Promise<Browser> {
    const forget = () => {
      if (this.#browser === started) this.#browser = undefined;
    };
    const onKill = () => Object.assign(this, { killedAt: Date.now() });
    const started = launch(this.#settings).then(async (browser) => {
      browser.once('disconnected', forget);
      await watchMemory(browser, this.#settings.browserMemory, () => this.#busy > 0, onKill);
      return browser;
    });
    started.catch(forget);
    return started;
  }
}
