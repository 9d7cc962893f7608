// biome-ignore-all lint/suspicious/noTemplateCurlyInString: settings name environment variables this way
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import '../../fetch/accounts/sessions.ts';
import { resolveSettings } from '../../schemas/settings/settings.ts';
import { allTopics, topics } from '../../schemas/topics.ts';
import { membersSite, PASSWORD, SHUT } from '../support/members-site.ts';
import { scratchFolder } from '../support/scratch.ts';
import { stopTime } from '../support/topology-driver.ts';
import { gapsOf, reply } from '../support/virtual-crawl.ts';
import { crawlWeb, htmlPage, loadReaders } from '../support/virtual-web.ts';

beforeAll(loadReaders);
beforeEach(() => {
  stopTime();
  vi.stubEnv('PASSWORD', PASSWORD);
});
afterEach(() => vi.unstubAllEnvs());

const signIn = { url: 'http://a.test/login', fields: { user: 'ada', password: '${PASSWORD}' } };
const ALL = ['/', ...Array.from({ length: 12 }, (_, page) => `/${page + 1}`)].sort();
const failures = ({ deadLetters }) => deadLetters.map(({ reason, detail }) => `${reason}: ${detail}`);

function saved(name, text) {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}
const cookieLine = (host, id) => `${host}\tFALSE\t/\tFALSE\t0\tid\t${id}\n`;

test.each(Object.keys(SHUT))('every page is kept though sessions end with a %s', async (kind) => {
  const site = membersSite({ lasts: 6, shut: SHUT[kind] });
  const run = await crawlWeb(site.answer, { job: { signIn, maxRate: 2 }, forMs: 90_000 });
  expect(run.kept).toEqual(ALL);
  expect([failures(run), run.verdicts['/staff']]).toEqual([[], 'http-error']);
  expect(site.signIns).toBeGreaterThan(2);
  expect(site.signIns).toBeLessThan(6);
  expect(Math.min(...gapsOf(run.hits))).toBeGreaterThanOrEqual(499);
});

test('one sign-in serves a crawl, no link signs it out, and no record holds a secret', async () => {
  const site = membersSite();
  const run = await crawlWeb(site.answer, { job: { signIn } });
  expect([run.kept, site.signIns]).toEqual([ALL, 1]);
  expect(run.asked.filter((path) => /logout|bye/.test(path))).toEqual([]);
  expect(run.driver.read(topics.fetches).filter(({ kind }) => kind === 'session').length).toBeGreaterThan(2);
  expect(JSON.stringify(allTopics.map((topic) => run.driver.read(topic)))).not.toMatch(/same&1|same%261|session-1/);
});

test('a seed or a redirect that would sign out is not fetched', async () => {
  const site = membersSite();
  const web = (hit) => (hit.path === '/leave' ? reply(302, { location: '/logout' }) : site.answer(hit));
  const run = await crawlWeb(web, { job: { signIn }, seeds: ['http://a.test/leave', 'http://a.test/?do=logout'] });
  expect(run.asked.filter((path) => path.includes('logout'))).toEqual([]);
  expect(run.deadLetters.map(({ reason }) => reason)).toEqual(['sign-out-link', 'sign-out-link']);
});

test('the session goes to no other host, port or scheme', async () => {
  const site = membersSite();
  const others = ['http://b.test/', 'http://www.a.test/', 'http://a.test:81/'];
  const web = (hit) => (hit.url.startsWith('http://a.test/') ? site.answer(hit) : htmlPage(hit.url));
  const run = await crawlWeb(web, { job: { signIn, scope: 'any' }, seeds: ['http://a.test/', ...others] });
  expect(run.kept).toEqual([...ALL, ...others].sort());
  expect(run.hits.filter(({ url, headers }) => headers.cookie && !url.startsWith('http://a.test/'))).toEqual([]);
});

test.each([
  ['a wrong password', {}, { password: '${PASSWORD}!' }, 1, 'the site asked for the password again'],
  ['a misnamed field', {}, { pass: '${PASSWORD}' }, 0, "its form's fields are csrf, user, password, go"],
  ['a form for another origin', { action: 'http://b.test/' }, signIn.fields, 0, 'another origin, http://b.test'],
])('%s fails the pages with its cause, and is not tried again', async (_, options, fields, posts, cause) => {
  const job = { signIn: { ...signIn, fields: { user: 'ada', ...fields } } };
  const run = await crawlWeb(membersSite(options).answer, { job, seeds: ['http://a.test/1', 'http://a.test/2'] });
  expect(failures(run)).toEqual(Array(2).fill(expect.stringMatching(`^sign-in-failed: .*${cause}`)));
  expect(run.hits.filter(({ method }) => method === 'POST')).toHaveLength(posts);
});

test("an API's token is sent as a bearer token, and renewed", async () => {
  let [token, left] = [0, 0];
  function api({ path, headers, body }) {
    if (path === '/token' && JSON.parse(body).password === PASSWORD) {
      left = 2;
      return reply(200, { 'content-type': 'application/json' }, JSON.stringify({ data: { jwt: `t${++token}` } }));
    }
    if (!/^\/\d/.test(path)) return reply(404);
    return headers.authorization === `Bearer t${token}` && left-- > 0 ? htmlPage(path) : reply(401);
  }
  const job = { signIn: { ...signIn, url: 'http://a.test/token', send: 'json', token: 'data.jwt' } };
  const run = await crawlWeb(api, { job, seeds: [1, 2, 3, 4, 5].map((page) => `http://a.test/${page}`) });
  expect([run.kept.length, token]).toEqual([5, 3]);
});

test("a browser's cookies go to the seeds' origins alone, and a newer file takes over", async () => {
  const site = membersSite({ lasts: 8 });
  const cookies = saved('cookies.txt', cookieLine('a.test', 'first') + cookieLine('bank.test', 'savings'));
  for (const id of ['first', 'second']) site.begin(id);
  function web(hit) {
    if (hit.path === '/out') return reply(302, { location: 'http://bank.test/' });
    if (hit.path === '/2') writeFileSync(cookies, cookieLine('a.test', 'second'));
    return hit.host === 'a.test' ? site.answer(hit) : htmlPage(hit.url);
  }
  const run = await crawlWeb(web, { job: { cookies, scope: 'any' }, seeds: ['http://a.test/', 'http://a.test/out'] });
  expect(run.kept).toEqual([...ALL, 'http://bank.test/']);
  expect(JSON.stringify(run.hits.map(({ headers }) => headers))).not.toContain('savings');
});

test("once a cookie file's session has ended, pages fail and the sign-in form is not stored for them", async () => {
  const site = membersSite({ lasts: 5 });
  site.begin('only');
  const run = await crawlWeb(site.answer, { job: { cookies: saved('cookies.txt', cookieLine('a.test', 'only')) } });
  // A fifth request went on seeing whether the 403 of /staff meant that the session had ended.
  expect(run.kept).toHaveLength(4);
  const cause = 'signed-out: the page redirects to the sign-in page, and the cookie file has no newer session';
  expect(failures(run)).toEqual(Array(9).fill(cause));
});

test.each([
  ['url: "http://a.test/?key=${KEY}", fields: { p: "${PASSWORD}" }', 'takes no environment variable'],
  ['url: "http://a.test/", fields: { u: "${USER}", p: hunter2 }', 'put the secret in an environment variable'],
])('a secret that would be stored is refused: %s', (entry, cause) => {
  expect(() => resolveSettings({ config: saved('weir.yaml', `signIn: { ${entry} }`) })).toThrow(cause);
});

test('a settings file gives the name of a secret to the job, and may not hold the secret itself', () => {
  const read = (password) => {
    const text = `jobs: { wiki: { sign-in: { url: "http://a.test/", fields: { u: ada, p: "${password}" } } } }`;
    return resolveSettings({ config: saved('weir.yaml', text), job: 'wiki' }).job.signIn;
  };
  expect(() => read('${PASSWORD:-hunter2}')).toThrow('may have no default');
  expect(read('${PASSWORD}')).toMatchObject([{ fields: { p: '${PASSWORD}' } }]);
  expect(() => read('hunter2')).toThrow(/^(?!.*hunter2).*environment variable/s);
});
