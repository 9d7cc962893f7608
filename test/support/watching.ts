import { expect } from 'vitest';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';

export const eventually = (read) => expect.poll(read, { timeout: 80_000, interval: 250 });

/** The address that a command which was started with a dashboard has logged. */
export async function dashboardOf({ output }) {
  await eventually(() => output.stderr).toContain('The dashboard is at');
  return /The dashboard is at (http:\/\/[\d.]+:\d+\/)/.exec(output.stderr)[1];
}

export const serving =
  (html, status = 200) =>
  (_, response) =>
    response.writeHead(status, { 'content-type': 'text/html; charset=utf-8' }).end(html);

/** A page with prose of its own, cut to a number of words if one is given. */
export function article(seed, title = 'An article', words = Infinity) {
  const text = writeProse('en', seededRandom(seed, 99), `marker${seed}`).paragraphs.join(' ');
  const body = text.split(' ').slice(0, words).join(' ');
  return `<html lang="en"><title>${title}</title><article><p>${body}.</p></article></html>`;
}
