// @module-tag slow
import { beforeAll, beforeEach, expect, test } from 'vitest';
import { stopTime } from '../support/topology-driver.ts';
import { reply } from '../support/virtual-crawl.ts';
import { anchorsTo, crawlWeb, htmlPage, loadReaders } from '../support/virtual-web.ts';
import { dokuWiki, forum, mediaWiki, namesOf } from '../support/wikis.ts';

beforeAll(loadReaders);
beforeEach(stopTime);

/** A fast crawl whose verdicts come late, which is the hard case. */
const crawl = (web, job) => crawlWeb(web, { job: { maxRate: 50, ...job }, lagMs: 300, forMs: 60_000 });
const noindex = (links) => reply(200, {}, `<html><meta name="robots" content="noindex">${anchorsTo(links)}`);

test.each([
  ['MediaWiki', 40, 5, (names) => mediaWiki(names, '/index.php?title=')],
  ['MediaWiki', 200, 3, (names) => mediaWiki(names, '/index.php/')],
  ['DokuWiki', 40, 5, (names) => dokuWiki(names, false)],
  ['DokuWiki', 200, 3, (names) => dokuWiki(names, false)],
  ['DokuWiki without nofollow', 40, 5, (names) => dokuWiki(names, true)],
  ['other software', 40, 5, forum],
])('%s gives all of %i articles for at most %i requests each', async (_, count, most, webOf) => {
  const { kept, asked, progress } = await crawl(webOf(namesOf(count)));
  expect(await progress()).toMatchObject({ state: 'done' });
  expect(kept).toHaveLength(count);
  expect(asked.length / count).toBeLessThanOrEqual(most);
});

test('the verdict names the pattern, and --include overrules it', async () => {
  const web = mediaWiki(namesOf(30), '/wiki/');
  expect(Object.values((await crawl(web)).details)).toContainEqual(
    expect.stringMatching(/^\d+ pages in a row like \/index.php\?action=history&title=\* gave nothing new/),
  );
  const { verdicts } = await crawl(web, { include: ['/wiki/Topic*', '*action=history*'] });
  expect(Object.values(verdicts).filter((verdict) => verdict === 'noindex')).toHaveLength(30);
});

test('a sample goes on, and clears a pattern that has begun to give texts', async () => {
  const links = namesOf(400).map((name) => `/show?item=${name}`);
  let served = 0;
  const web = ({ path }) => {
    if (!links.includes(path)) return path === '/' ? htmlPage('home', { links }) : undefined;
    return served++ < 20 ? noindex([]) : htmlPage(path);
  };
  const { kept, verdicts } = await crawl(web);
  expect(Object.values(verdicts)).toContain('trap');
  expect(kept.length).toBeGreaterThan(1);
});

test('pages that give only links are followed for as long as those are new', async () => {
  const names = namesOf(40);
  const web = ({ path }) => {
    const [, list, story] = /^\/(?:\?list=(\w+)|story\/(\w+))$/.exec(path) ?? [];
    if (list) return noindex([`/story/${list}`]);
    if (story) return htmlPage(story);
    return path === '/' ? noindex(names.map((name) => `/?list=${name}`)) : undefined;
  };
  expect((await crawl(web)).kept).toHaveLength(40);
});

test('a list is walked past many pages with nothing new', async () => {
  const web = ({ path }) => {
    const page = path === '/' ? 0 : Number(/^\/\?page=(\d+)$/.exec(path)?.[1]);
    if (page >= 0) return noindex([page < 40 ? `/?page=${page + 1}` : '/oldest']);
    return path === '/oldest' ? htmlPage('oldest') : undefined;
  };
  expect((await crawl(web)).kept).toEqual(['/oldest']);
});
