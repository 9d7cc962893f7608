import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError, WeirError } from '../support/errors.ts';
import { withGrace } from '../support/grace.ts';
import type { Log } from '../support/log.ts';
import { type Access, checkExposure, isAuthorized, isKnownHost } from './access.ts';
import { type Reply, readAssets } from './assets.ts';
import type { Crawl } from './figures/crawl.ts';
import { Figures } from './figures.ts';
import { Lifetime, type Owner } from './lifetime.ts';
import { createMetrics } from './metrics.ts';
import { backendCheck, silentIn } from './readiness.ts';
import { decisionTaker, isFromOwnPage } from './review/decision.ts';
import { answerRoute } from './routes.ts';

const ANSWER_LIMIT_MS = 20_000;

const HEADERS = {
  // Trusted types make the browser itself refuse any string that is assigned as markup.
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
  allow: 'GET, HEAD',
};

export interface Dashboard {
  url: string;
  /** Its owner sets this once it has started, and clears it as it stops. */
  setReady(isReady: boolean): void;
  /** Gives the pages that are open their final figures first. */
  close(): Promise<void>;
}

const text = (status: number, line: string): Reply => ({
  status,
  type: 'text/plain; charset=utf-8',
  body: `${line}\n`,
});

/** The page, its figures, metrics and probes. Nothing can be changed through it but by a decision in review, if that is on. */
export async function serveDashboard(
  crawl: Crawl,
  { host, port }: { host: string; port: number },
  access: Access,
  log: Log,
  owner: Owner,
): Promise<Dashboard> {
  checkExposure(host, access);
  const assets = readAssets();
  const checkBackends = backendCheck(crawl);
  const lifetime = new Lifetime(owner, crawl.warehouse.select('SELECT 1'));
  const figures = new Figures(crawl, checkBackends, lifetime);
  const metrics = createMetrics(crawl.records, figures, checkBackends);
  const takeDecision = crawl.reviewing && decisionTaker(crawl.reviewing);
  let isReady = false;

  async function readiness(): Promise<Reply> {
    if (!isReady) return text(503, 'starting or stopping');
    const silent = silentIn(await checkBackends());
    return silent.length > 0 ? text(503, `no answer from the ${silent.join(', ')}`) : text(200, 'ready');
  }

  async function answer({ method, url = '', headers }: IncomingMessage): Promise<Reply> {
    if (!isKnownHost(headers.host, host, access))
      return text(403, 'Unknown Host header. Add the name to dashboardHosts.');
    const [path = '', query] = url.split(/\?(.*)/);
    const isDecision = takeDecision && method === 'POST' && path === '/api/review';
    if (method !== 'GET' && method !== 'HEAD' && !isDecision) return text(405, 'The dashboard only reads.');
    // Probes tell nothing about the crawl, and those who send them seldom hold secrets.
    if (path === '/healthz') return text(200, 'ok');
    if (path === '/readyz') return readiness();
    if (!isAuthorized(headers, access)) return text(401, 'Give the token: as a bearer token, or as the password.');
    if (isDecision) {
      if (!isFromOwnPage(headers)) return text(403, "Only the dashboard's own page may make a decision.");
      if (!isReady) return text(503, 'Weir is starting or stopping.');
      await takeDecision(new URLSearchParams(query)).finally(() => figures.forget());
      return text(200, 'Decided.');
    }
    if (path === '/metrics') return metrics.render();
    const figure =
      path.startsWith('/api/') && answerRoute(figures, path.slice('/api/'.length), new URLSearchParams(query));
    if (figure) return { type: 'application/json', body: JSON.stringify(await figure) };
    return assets.get(path) ?? text(404, 'Not found.');
  }

  function failure(error: unknown): Reply {
    if (error instanceof UsageError) return text(400, error.message);
    log.debug(`The dashboard could not answer: ${messageOf(error)}`);
    return text(500, messageOf(error));
  }

  const server = createServer(async (request, response) => {
    const reply = await withGrace(answer(request).catch(failure), ANSWER_LIMIT_MS);
    const { status = 200, type, body } = reply ?? text(503, 'The back ends did not answer in time.');
    if (status === 401) response.setHeader('www-authenticate', 'Basic realm="Weir", charset="UTF-8"');
    response.writeHead(status, { ...HEADERS, 'content-type': type }).end(body);
  });
  const authority = host.includes(':') ? `[${host}]` : host;
  await once(server.listen(port, host), 'listening').catch((error: NodeJS.ErrnoException) => {
    metrics.close();
    const cause = error.code === 'EADDRINUSE' ? 'the port is in use' : error.message;
    throw new WeirError(`Cannot serve the dashboard on ${authority}:${port}: ${cause}.`);
  });

  return {
    url: `http://${authority}:${(server.address() as AddressInfo).port}/`,
    setReady(ready) {
      isReady = ready;
      lifetime.ownerStarted();
    },
    async close() {
      figures.forget();
      await lifetime.end();
      metrics.close();
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
