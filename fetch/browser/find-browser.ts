import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { UsageError } from '../../support/errors.ts';

/** The headless shell comes first, since it has no user interface to pay for. */
const USUAL_PROGRAMS = [
  'chromium-headless-shell',
  'chrome-headless-shell',
  'chromium',
  'chromium-browser',
  'google-chrome-stable',
  'google-chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
];

export const HOW_TO_GET_BROWSER =
  'Install Chromium (apt install chromium, dnf install chromium, or Google Chrome), or name its program with --browser';

type Env = Record<string, string | undefined>;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The path of the browser that the settings name, or else of the first usual one. */
export function browserPath(named: string | undefined, { PATH = process.env.PATH ?? '' }: Env): string | undefined {
  const folders = PATH.split(delimiter).filter(Boolean);
  const pathsOf = (name: string) => (name.includes('/') ? resolve(name) : folders.map((each) => resolve(each, name)));
  return (named ? [named] : USUAL_PROGRAMS).flatMap(pathsOf).find(isProgram);
}

/** As `browserPath`, but throws if there is none. */
export function findBrowser(named: string | undefined, env: Env = process.env): string {
  const found = browserPath(named, env);
  if (found) return found;
  const fault = named ? `the browser ${named} is no program that can be run` : 'none is on the PATH';
  throw new UsageError(`rendering needs Chromium, and ${fault}. ${HOW_TO_GET_BROWSER}`);
}
