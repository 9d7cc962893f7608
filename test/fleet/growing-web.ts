import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';
import { webOf } from '../support/weir.ts';

/**
 * Sites that go on for as long as a test needs. Their pages form chains, so that each is reached by one link alone,
 * and a lost link shows as much as a lost page. `promised` holds the seeds and every URL that was served as a link.
 */
export async function growingWeb(seed, specs) {
  const sites = await webOf(...specs.map(({ chains: _, ...spec }) => ({ ...spec, pages: 1 })));
  const promised = new Set();
  let isGrowing = true;

  for (const [index, site] of sites.entries()) {
    const { chains, robots = '' } = specs[index];
    const urlOf = (page) => `${site.origin}/story-${page}`;
    for (let page = 0; page < chains; page++) promised.add(urlOf(page));

    site.routes['/robots.txt'] = (_, response) => response.end(robots);
    site.routes['*'] = ({ url }, response) => {
      const page = Number(/^\/story-(\d+)$/.exec(url)?.[1]);
      if (Number.isNaN(page)) return response.writeHead(404).end();
      const next = urlOf(page + chains);
      if (isGrowing) promised.add(next);
      const { title, paragraphs } = writeProse('en', seededRandom(seed, index, page), `site${index}page${page}`);
      const link = promised.has(next) ? `<a href="${next}">The next story</a>` : '';
      const article = `<article><h1>${title}</h1><p>${paragraphs.join('</p><p>')}</p></article>`;
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<title>${title}</title>${article}${link}`);
    };
  }
  return {
    sites,
    seeds: [...promised],
    promised,
    stopGrowing() {
      isGrowing = false;
    },
  };
}

export const mostWithin = (hits, spanMs) =>
  Math.max(...hits.map(({ at }) => hits.filter((hit) => hit.at >= at && hit.at < at + spanMs).length));

/** A request that its client dropped is left out, since a busy server learns of that late. */
export const mostOpen = (hits) =>
  Math.max(...hits.map(({ at }) => hits.filter((hit) => hit.status > 0 && hit.at <= at && hit.doneAt > at).length));

/** The longest time without a request, from `since` until now. */
export function longestSilenceMs(hits, since) {
  const times = [since, ...hits.map(({ at }) => at).filter((at) => at > since), webTime()];
  return Math.max(...times.slice(1).map((at, index) => at - times[index]));
}

export const webTime = () => performance.timeOrigin + performance.now();
