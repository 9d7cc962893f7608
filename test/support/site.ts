import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';

/** An article that passes the filters. Each number gives another text, which holds `marker` and that number. */
export function articleOf(number, { head = '', more = '' } = {}) {
  const { title, paragraphs } = writeProse('en', seededRandom(number), `marker${number}`);
  return `<title>${title}</title>${head}<article><p>${paragraphs.join('</p><p>')} ${more}</p></article>`;
}

/** The options of `articleOf` for a page that ends in links to these paths. */
export const linkTo = (...paths) => ({ more: paths.map((path) => `<a href="${path}">More</a>`).join(' ') });

/** Serves a map from path to HTML, which the test may change as it goes. Any other path gets the status `otherwise`. */
export async function siteOf(pages, { otherwise = 404 } = {}) {
  const hits = [];
  const server = createServer(({ url, headers }, response) => {
    hits.push({ path: url, headers });
    if (!Object.hasOwn(pages, url)) return response.writeHead(otherwise).end();
    response.writeHead(200, { 'content-type': 'text/html' }).end(pages[url]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { pages, hits, origin: `http://127.0.0.1:${server.address().port}` };
}
