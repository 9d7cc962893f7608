import { createServer, request as forward, type IncomingMessage, STATUS_CODES } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { listenOnLoopback } from './loopback.ts';
import type { TestWeb } from './test-web.ts';

/** A status to answer with, `reset` to cut the connection, or `hang` never to answer. */
export type ProxyFailure = number | 'reset' | 'hang';

export interface TestProxy {
  /** With the credentials, if there are any. */
  url: string;
  /** What the sites see as a hit's `from`. */
  address: string;
  /** The host and port of each request or tunnel that was asked for. */
  targets: string[];
  /** Fails all that follows, and cuts open tunnels. With no argument, works again. */
  fail(failure?: ProxyFailure): void;
  /** Dies: open connections are cut and new ones refused. */
  close(): Promise<void>;
}

const CHALLENGE = 'Basic realm="test proxy"';

/** A forward proxy, plain and CONNECT, that reaches the sites of `web` and nothing else. */
export async function startTestProxy(
  web: TestWeb,
  credentials?: { username: string; password: string },
): Promise<TestProxy> {
  const server = createServer();
  const { address, port, close } = await listenOnLoopback(server);
  const sites = new Map(web.sites.map(({ origin }) => new URL(origin)).map((url) => [url.host, url]));
  const login =
    credentials && `Basic ${Buffer.from(`${credentials.username}:${credentials.password}`).toString('base64')}`;
  const targets: string[] = [];
  const tunnels = new Set<Duplex>();
  let failure: ProxyFailure | undefined;

  /** Where to connect, or undefined if the request has been dealt with. */
  function admit(target: string, { headers, socket }: IncomingMessage) {
    targets.push(target);
    const site = sites.get(target);
    const refusal = failure ?? (login && headers['proxy-authorization'] !== login ? 407 : site ? undefined : 403);
    if (refusal === 'reset') socket.resetAndDestroy();
    else if (typeof refusal === 'number') socket.end(refusalOf(refusal));
    if (refusal !== undefined || !site) return undefined;
    const isIpv6 = site.hostname.startsWith('[');
    return {
      host: isIpv6 ? site.hostname.slice(1, -1) : site.hostname,
      port: Number(site.port),
      localAddress: isIpv6 ? undefined : address,
    };
  }

  server.on('request', (request, response) => {
    const [, target = '', path = '/'] = /^http:\/\/([^/]*)(\/.*)?$/.exec(request.url ?? '') ?? [];
    const destination = admit(target, request);
    if (!destination) return;
    const { 'proxy-authorization': _login, 'proxy-connection': _connection, ...headers } = request.headers;
    const upstream = forward({ ...destination, path, method: request.method, headers, agent: false }, (answer) => {
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => {});
    });
    upstream.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
    response.on('close', () => upstream.destroy());
    request.pipe(upstream);
  });

  server.on('connect', (request, client, head) => {
    client.on('error', () => client.destroy());
    const destination = admit(request.url ?? '', request);
    if (!destination) return;
    const upstream = connect(destination);
    const refuse = () => client.end(refusalOf(502));
    upstream.on('error', refuse).once('connect', () => {
      upstream.off('error', refuse).write(head);
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      pipeline(client, upstream, client, () => {});
    });
    tunnels.add(client);
    client.on('close', () => {
      tunnels.delete(client);
      upstream.destroy();
    });
  });

  function fail(how?: ProxyFailure): void {
    failure = how;
    if (how !== undefined) for (const tunnel of tunnels) tunnel.destroy();
  }

  const userInfo = credentials
    ? `${encodeURIComponent(credentials.username)}:${encodeURIComponent(credentials.password)}@`
    : '';
  return { url: `http://${userInfo}${address}:${port}`, address, targets, fail, close };
}

function refusalOf(status: number): string {
  const challenge = status === 407 ? `Proxy-Authenticate: ${CHALLENGE}\r\n` : '';
  return `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${challenge}Content-Length: 0\r\nConnection: close\r\n\r\n`;
}
