import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../fetch/browser/find-browser.ts';

const OFFLINE = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];

export const launchBrowser = () =>
  chromium.launch({ executablePath: findBrowser(undefined), args: ['--disable-gpu', '--no-first-run', ...OFFLINE] });

/** A program for the setting `browser`, which starts Chromium and notes its process, so that a test can watch or end it. */
export function watchedBrowser(folder) {
  const [program, pidFile] = [join(folder, 'browser'), join(folder, 'browser.pid')];
  writeFileSync(program, `#!/bin/sh\necho $$ >'${pidFile}'\nexec '${findBrowser(undefined)}' "$@"\n`, { mode: 0o755 });
  const pid = () => Number(readFileSync(pidFile, 'utf8'));
  /** The browser that was started last leads a process group, which holds its renderers too. */
  const processes = () =>
    spawnSync('ps', ['-A', '-o', 'pgid=,stat='], { encoding: 'utf8' })
      .stdout.split('\n')
      .filter((line) => Number.parseInt(line, 10) === pid() && !line.includes('Z')).length;
  return { program, pid, processes };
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
