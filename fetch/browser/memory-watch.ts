import { readFile } from 'node:fs/promises';
import type { Browser } from 'playwright-core';

const LOOK_EVERY_MS = 500;

/** Zero where there is no /proc, or the process has ended. */
async function ownBytesOf(pid: number): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'latin1').catch(() => '');
  return 1024 * Number(/^RssAnon:\s*(\d+)/m.exec(status)?.[1] ?? 0);
}

/**
 * Ends any of the browser's renderer processes that takes more than `maxBytes`, which its page sees as a crash. V8's own
 * limit covers neither the DOM nor array buffers, and a busy page cannot be asked what it holds.
 */
export async function watchMemory(browser: Browser, maxBytes: number, isBusy: () => boolean, onKill: () => void) {
  const session = await browser.newBrowserCDPSession();
  async function look(): Promise<void> {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    for (const { id, type } of processInfo) {
      if (type !== 'renderer' || (await ownBytesOf(id)) <= maxBytes) continue;
      onKill();
      process.kill(id, 'SIGKILL');
    }
  }
  // A look fails only if the browser or the renderer has just ended.
  const timer = setInterval(() => isBusy() && look().catch(() => {}), LOOK_EVERY_MS).unref();
  browser.once('disconnected', () => clearInterval(timer));
}
