import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--no-first-run', ...OFFLINE] });
}

/** A tab, with the errors that its scripts have raised and ways to read it. Several matches are joined with `|`. */
export async function openTab(browser, url, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
      faults.push(message.text());
  });
  await page.goto(url);
  const textOf = async (selector) => (await page.locator(selector).allInnerTexts()).join('|');
  return { page, faults, textOf, tile: (name) => textOf(`[data-tile="${name}"] strong`) };
}
