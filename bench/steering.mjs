// High-scoring tokens for a budget of a fifth, on sites where a fifth of the pages has good text. The rest is word salad
// that the quality rules keep, so only the built-in score can tell the two apart.
// Usage: node bench/steering.mjs
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crawl, query } from '../dist/index.js';
import { writeProse } from '../dist/testweb/prose.js';
import { seededRandom } from '../dist/testweb/random.js';
import { startTestWeb } from '../dist/testweb/test-web.js';

const SECTIONS = ['city', 'farm', 'port', 'hill', 'lake'];
const [SITES, LISTS, STORIES_A_LIST] = [3, 20, 10];
const PAGES = SITES * (1 + SECTIONS.length * LISTS * (1 + STORIES_A_LIST));
const HIGH_SCORE = 0.8;

const linksTo = (paths) => paths.map((path) => `<a href="${path}">More</a>`).join(' ');

function shuffled(paragraph, random) {
  const words = paragraph.toLowerCase().match(/\w+/g);
  return `${words.map(() => words[random(words.length)]).join(' ')}.`;
}

/** Each site has its good text in another section. */
const goodSectionOf = (site) => SECTIONS[site + 1];

function pageOf(site, path) {
  const [, section, kind, number] = path.split('/');
  if (path === '/') return linksTo(SECTIONS.map((name) => `/${name}/list/0`));
  if (kind === 'list') {
    const stories = Array.from(
      { length: STORIES_A_LIST },
      (_, at) => `/${section}/story/${number * STORIES_A_LIST + at}`,
    );
    return linksTo(Number(number) + 1 < LISTS ? [...stories, `/${section}/list/${Number(number) + 1}`] : stories);
  }
  if (kind !== 'story') return undefined;
  const random = seededRandom(site, SECTIONS.indexOf(section), Number(number));
  const { title, paragraphs } = writeProse('en', random, `story${number}`);
  const text = section === goodSectionOf(site) ? paragraphs : paragraphs.map((each) => shuffled(each, random));
  return `<title>${title}</title><article><p>${text.join('</p><p>')}</p></article>`;
}

function routeOf(site) {
  return ({ url }, response) => {
    const page = pageOf(site, url);
    response.writeHead(page ? 200 : 404, { 'content-type': 'text/html' }).end(page);
  };
}

async function run(label, seeds, settings) {
  const place = { data: await mkdtemp(join(tmpdir(), 'weir-bench-')), env: {} };
  try {
    const limits = { allowNet: '127.0.0.0/8', maxRate: 20, maxPages: Math.round(PAGES / 5) };
    const { fetched, documents } = await crawl({ seeds, ...place, ...limits, ...settings });
    const [{ high, good }] = await query(
      `SELECT sumIf(token_count, scores['quality'] >= ${HIGH_SCORE}) AS high,
         sumIf(token_count, multiSearchAny(url, {sections:Array(String)})) AS good FROM corpus`,
      { ...place, parameters: { sections: seeds.map((home, site) => `${home}${goodSectionOf(site)}/`) } },
    );
    console.log(`${label}: ${high} high-scoring tokens, ${good} good ones, ${documents} documents, ${fetched} pages`);
  } finally {
    await rm(place.data, { recursive: true });
  }
}

const web = await startTestWeb({
  sites: Array.from({ length: SITES }, (_, site) => ({ routes: { '*': routeOf(site) } })),
});
const seeds = web.sites.map(({ home }) => home);
try {
  await run('breadth first', seeds, { order: 'breadth-first' });
  await run('learned from verdicts alone', seeds, { ranking: { score: 'none' } });
  await run('learned from scores', seeds, {});
} finally {
  await web.close();
}
