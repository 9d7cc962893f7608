import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';

/** Stored URLs hold the port, so it is fixed. The address is chosen afresh, which keeps runs apart. */
const PORT = 11080;
export const ORIGIN = `http://fixture.test:${PORT}`;

/** Serves `pages`, a map from path to HTML. `options` lets a crawl reach it, and `hits` has the pages asked for. */
export async function serveSite(pages) {
  const address = `127.${randomInt(100, 200)}.${randomInt(256)}.${randomInt(1, 255)}`;
  const hits = [];
  const server = createServer(({ url }, response) => {
    if (!Object.hasOwn(pages, url)) return response.writeHead(404).end();
    hits.push(url);
    response.writeHead(200, { 'content-type': 'text/html' }).end(pages[url]);
  });
  await once(server.listen(PORT, address), 'listening');
  return {
    hits,
    options: { allowNet: `${address}/32`, threads: 1, network: { resolve: async () => [{ address, family: 4 }] } },
    close: () => void server.close().closeAllConnections(),
  };
}
