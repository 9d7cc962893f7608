import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { gzippedBody, plainBody } from './chrome.ts';
import { createContent, type Resource } from './content.ts';
import { listenOnLoopback } from './loopback.ts';
import type { Route, SiteSpec } from './site-spec.ts';

export type { Route, SiteSpec };

export interface Hit {
  /** With the query. */
  path: string;
  /** Milliseconds since the epoch. */
  at: number;
  /** This and `status` are 0 until the answer has ended. `status` stays 0 if the client left before it began. */
  doneAt: number;
  status: number;
  headers: IncomingHttpHeaders;
  /** The client's address. */
  from: string;
}

export interface TestSite {
  origin: string;
  /** The address, without the port. */
  host: string;
  home: string;
  /** The articles or products. In the `linked` layout the first is the home page. */
  pageUrls: string[];
  hits: Hit[];
  /** These and `spec`'s `delayMs`, `capacity` and `robots` may be changed while the site runs. */
  routes: Record<string, Route>;
  spec: SiteSpec;
  /** A word that stands only in the text of `pageUrls[page]`, and in its duplicate. */
  markerOf(page: number): string;
  priceOf(page: number): string;
  /** Gives a page new text, a new price and a new ETag. */
  revise(page: number): void;
  close(): Promise<void>;
}

export interface TestWeb {
  sites: TestSite[];
  close(): Promise<void>;
}

const now = (): number => performance.timeOrigin + performance.now();

/** Starts generated sites on loopback. The same seed gives the same pages. */
export async function startTestWeb({ seed = 1, sites: specs }: { seed?: number; sites: SiteSpec[] }): Promise<TestWeb> {
  const sites: TestSite[] = [];
  const close = async () => {
    await Promise.all(sites.map((site) => site.close()));
  };
  try {
    for (const [index, spec] of specs.entries()) sites.push(await startSite(spec, seed, index));
  } catch (error) {
    await close();
    throw error;
  }
  return { sites, close };
}

async function startSite(spec: SiteSpec, seed: number, index: number): Promise<TestSite> {
  const { paths, at, ...content } = createContent(spec, seed, index);
  const server = spec.tls ? createTlsServer(spec.tls) : createServer();
  const { address, port, close } = await listenOnLoopback(server, spec.address);
  const host = address.includes(':') ? `[${address}]` : address;
  const origin = `${spec.tls ? 'https' : 'http'}://${host}:${port}`;
  const pageUrls = paths.map((path) => origin + path);
  const site: TestSite = {
    ...content,
    origin,
    host,
    home: `${origin}/`,
    pageUrls,
    hits: [],
    routes: spec.routes ?? {},
    spec,
    close,
  };
  const isWithinCapacity = createCapacityCheck(spec);

  const answer: Route = (request, response) => {
    const target = request.url ?? '/';
    const path = target.split('?', 1)[0] ?? target;
    const route = site.routes[target] ?? site.routes[path] ?? site.routes['*'];
    if (route) route(request, response);
    else serve(at(path, origin), request, response, spec.gzip === true);
  };

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    site.hits.push(recordHit(request, response));
    if (!isWithinCapacity(now())) response.writeHead(429, { 'retry-after': '1' }).end();
    else if (spec.delayMs) {
      const timer = setTimeout(answer, spec.delayMs, request, response);
      response.on('close', () => clearTimeout(timer));
    } else answer(request, response);
  });
  return site;
}

function recordHit({ url = '/', headers, socket }: IncomingMessage, response: ServerResponse): Hit {
  const hit: Hit = { path: url, at: now(), doneAt: 0, status: 0, headers, from: socket.remoteAddress ?? '' };
  response.on('close', () => {
    hit.doneAt = now();
    hit.status = response.headersSent ? response.statusCode : 0;
  });
  return hit;
}

/** A token bucket that holds one second's worth of requests. */
function createCapacityCheck(spec: SiteSpec): (nowMs: number) => boolean {
  let spent = 0;
  let lastMs = 0;
  return (nowMs) => {
    if (spec.capacity === undefined) return true;
    spent = Math.max(0, spent - ((nowMs - lastMs) / 1000) * spec.capacity);
    lastMs = nowMs;
    if (spec.capacity === 0 || spent + 1 > Math.max(1, spec.capacity)) return false;
    spent++;
    return true;
  };
}

function serve(
  resource: Resource | undefined,
  { headers }: IncomingMessage,
  response: ServerResponse,
  mayGzip: boolean,
): void {
  if (!resource) {
    response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
    return;
  }
  // robots.txt has no version, since a test may rewrite it at any time.
  const etag = resource.type === 'text/plain' ? undefined : `W/"v${resource.version}"`;
  if (etag) response.setHeader('etag', etag);
  if (etag && headers['if-none-match'] === etag) {
    response.writeHead(304).end();
    return;
  }
  const gzips = mayGzip && /\bgzip\b/.test(headers['accept-encoding'] ?? '');
  const body = gzips ? gzippedBody(resource.markup()) : plainBody(resource.markup());
  if (gzips) response.setHeader('content-encoding', 'gzip');
  response
    .writeHead(200, { 'content-type': `${resource.type}; charset=utf-8`, 'content-length': body.length })
    .end(body);
}
