import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { FencedBrowser } from '../../fetch/browser/browser.ts';
import { Job } from '../../jobs/job.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { listenOnLoopback } from '../../testweb/loopback.ts';
import { watchedBrowser } from '../support/browser.ts';

const folder = mkdtempSync(join(tmpdir(), 'weir-test-'));
const watched = watchedBrowser(folder);
/** All that the pages name lies on this server, which the browser must never reach by itself. */
const { address, port, close } = await listenOnLoopback(createServer().on('connection', () => contacts++));
const at = `${address}:${port}`;
let contacts = 0;
const asked = [];
const replyOf = (type, body) => ({ status: 200, headers: { 'content-type': type }, body: Buffer.from(body) });

/** Stands in for the frontier. Every script and all data have their own path as their content. */
async function getResource({ url }) {
  const { pathname } = new URL(url);
  asked.push(pathname);
  return { response: replyOf('text/javascript', `document.body.append(' ${pathname} ')`), mayPass: false };
}

const browser = new FencedBrowser({ browser: watched.program, browserTabs: 1, browserMemory: 2 ** 28 }, getResource);
afterAll(async () => {
  await Promise.all([browser.close(), close()]);
  rmSync(folder, { recursive: true });
});

/** Runs a page until it shows `done`. The page is on loopback, which browsers trust as they do HTTPS. */
async function run(html, limits = {}) {
  asked.length = 0;
  const { html: made, ...end } = await browser.run({
    url: `http://${at}/page`,
    job: new Job(newJobRecord('job', { limits: { renderTime: '1m', ...limits } }, 0)),
    document: replyOf('text/html', `<body>${html}`),
    signal: new AbortController().signal,
    textIn: (shown) => (shown.includes('<p>done') ? 'some' : 'none'),
  });
  return { ...end, html: made?.toString() };
}

const DONE = `document.body.appendChild(document.createElement('p')).append('done')`;

test('a page has no way to the network but through Weir, which fetches only its scripts and data', async () => {
  const udp = createSocket('udp4').on('message', () => contacts++);
  await once(udp.bind(port, address), 'listening');
  onTestFinished(() => void udp.close());
  const { html } = await run(`
    <link rel="preconnect" href="http://${at}"><link rel="stylesheet" href="http://${at}/style.css">
    <style>@font-face { font-family: f; src: url(http://${at}/font.woff) } body { font-family: f }</style>
    <img src="http://${at}/photo.jpg"><video autoplay src="http://${at}/film.mp4"></video>
    <iframe src="http://${at}/frame"></iframe><object data="http://${at}/object"></object><iframe id="blank"></iframe>
    <script type="speculationrules">{"prefetch": [{"urls": ["http://${at}/next"]}]}</script>
    <a id="save" download href="/download">Save</a><script src="http://${at}/app.js"></script>
    <script>
      const inWorker = 'new WebSocket("ws://${at}/"); postMessage(0)';
      const peer = (Peer) => {
        const connection = new Peer({ iceServers: [{ urls: 'stun:${at}' }] });
        connection.createDataChannel('a');
        return connection.setLocalDescription();
      };
      const ways = [
        () => new Promise((end) => new WebSocket('ws://${at}/').onclose = end),
        () => new Promise((end) => new Worker(URL.createObjectURL(new Blob([inWorker]))).onmessage = end),
        () => new Promise((end) => new EventSource('http://${at}/events').onerror = end),
        () => peer(RTCPeerConnection),
        () => peer(blank.contentWindow.RTCPeerConnection),
        () => new WebTransport('https://${at}/').ready,
        () => navigator.serviceWorker.register('/worker.js'),
        () => navigator.sendBeacon('http://${at}/beacon'),
        () => open('http://${at}/popup'),
        () => save.click(),
        () => fetch('/data'),
      ];
      Promise.allSettled(ways.map(async (way) => way())).then(() => ${DONE});
    </script>`);
  expect(html).toContain('<p>done');
  expect(asked).toEqual(['/app.js', '/data']);
  expect(contacts).toBe(0);
});

test('the text of shadow roots is read, and a script that is cached runs again', async () => {
  const shadow = `host.attachShadow({ mode: 'open' }).innerHTML = '<b>' + 6 * 7 + '</b>'`;
  const page = `<div id="host"></div><script src="/cached.js"></script><script>${shadow}; ${DONE}</script>`;
  expect((await run(page)).html).toContain('<b>42</b>');
  expect((await run(page)).html).toContain(' /cached.js ');
  expect(asked).toEqual([]);
});

test('a page with some text is waited for while a timer runs', async () => {
  const { html } = await run(
    `<script>${DONE}; setTimeout(() => document.body.append('late '.repeat(9)), 1500)</script>`,
  );
  expect(html).toContain('late late');
});

test('a page gets no more requests than its limit', async () => {
  const script = `Promise.allSettled([1, 2, 3, 4, 5].map((n) => fetch('/data' + n))).then(() => ${DONE})`;
  const { requests } = await run(`<script>${script}</script>`, { renderRequests: 3 });
  expect(asked).toHaveLength(3);
  expect(requests.firstMissing).toContain('limits.renderRequests');
});

test("a script's move is reported and not made", async () => {
  expect(await run(`<script>location.replace('/moved')</script>`)).toMatchObject({ movedTo: `http://${at}/moved` });
  expect(asked).toEqual([]);
});

test.each([
  ['body-too-large', `document.body.append('word '.repeat(500))`, { bodySize: 2048 }],
  ['render-timeout', 'for (;;);', { renderTime: '1s' }],
  ['render-memory', 'window.held = new Uint8Array(2 ** 29).fill(1)', {}],
])('%s costs only its page', async (reason, script, limits) => {
  expect(await run(`<script>${script}</script>`, limits)).toMatchObject({ failure: { reason } });
});

test('a browser that dies costs only its page, and the next one is closed with the worker', async () => {
  const running = run('<script src="/last.js"></script>');
  await vi.waitFor(() => expect(asked).toEqual(['/last.js']), 60_000);
  process.kill(watched.pid(), 'SIGKILL');
  expect(await running).toMatchObject({ failure: { reason: 'render-crash' } });

  expect((await run(`<script>${DONE}</script>`)).html).toContain('<p>done');
  expect(watched.processes()).toBeGreaterThan(0);
  await browser.close();
  await vi.waitFor(() => expect(watched.processes()).toBe(0), 30_000);
});
