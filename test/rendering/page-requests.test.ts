import { afterEach, expect, test, vi } from 'vitest';
import { PageRequests } from '../../fetch/browser/page-requests.ts';
import { Visit } from '../../fetch/browser/visit.ts';
import { httpRequestFor } from '../../fetch/fetchers/http-fetcher.ts';
import { Job } from '../../jobs/job.ts';
import { newJobRecord } from '../../jobs/job-table.ts';

const PAGE = 'http://a.test/';
const SECRET = '$' + '{TEST_SECRET}';
const { signal } = new AbortController();
const jobWith = (settings) => new Job(newJobRecord('job', settings, 0));
const requestsOf = (response, settings = {}) =>
  new PageRequests(PAGE, jobWith(settings), { get: async () => ({ response, mayPass: false }) }, signal);

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("a named host's credentials go only with the requests of its own pages", () => {
  vi.stubEnv('TEST_SECRET', 'secret');
  const job = jobWith({ hosts: { 'b.test': { headers: { 'x-member': SECRET, 'accept-language': 'de' } } } });
  const request = { kind: 'resource', url: 'http://b.test/data', job, host: { name: 'b.test' }, exit: {} };
  const sent = (isSameOrigin) => httpRequestFor({ ...request, resource: { headers: {}, isSameOrigin } }).headers;
  const plain = { 'accept-language': 'de', 'user-agent': job.settings.userAgent };
  expect(sent(true)).toEqual({ ...plain, 'x-member': 'secret' });
  expect(sent(false)).toEqual(plain);
});

test("a renewal of the job's cookie reaches the browser with neither the page nor its data", async () => {
  vi.stubEnv('TEST_SECRET', 'lang=en; id=old');
  const document = { status: 200, headers: { 'set-cookie': 'id=new; Path=/\ntheme=dark' } };
  const requests = requestsOf(document, { headers: { Cookie: SECRET } });
  const replies = [];
  const tab = {
    async go(url, answer) {
      for (const type of ['Document', 'Fetch'])
        replies.push(await answer({ url, type, method: 'GET', headers: {} }, type === 'Document'));
    },
    evaluate: async () => undefined,
  };
  await new Visit(tab, { url: PAGE, document, requests, limitMs: 0, signal }).run();
  expect(replies.map(({ headers }) => headers['set-cookie'])).toEqual(['theme=dark', 'theme=dark']);
});

test.each([
  ['none', { fault: 'incomplete' }],
  ['some', { html: Buffer.from('<p>') }],
])('a page whose time runs out with a request open, and whose text is %s', async (text, end) => {
  let now = 0;
  vi.spyOn(performance, 'now').mockImplementation(() => now);
  const tab = { go: () => new Promise((loaded) => setTimeout(loaded, 200)), evaluate: async () => '<p>' };
  const plan = { requests: { open: 1 }, limitMs: 1000, maxBytes: 100, signal, textIn: () => text };
  const visit = new Visit(tab, plan).run();
  now = 3_600_000;
  expect(await visit).toEqual(end);
});

test.each([
  ['fragment F on T {id} mutation M {like {...F}}', false],
  ['query Q {a(b: "{")},\t# {\nmutation M {like}', false],
  ['\tmutation {like}', false],
  ['fragment F on T {id} query Q {post {...F}}', true],
  ['{gene {id} mutation {id}}', true],
  ['{search(text: "} mutation") {id}}', true],
])('whether the GraphQL document %j is sent', async (query, isSent) => {
  const request = { url: PAGE, type: 'Fetch', method: 'POST', headers: {}, postData: JSON.stringify({ query }) };
  expect((await requestsOf({ status: 200, headers: {} }).answer(request)) !== undefined).toBe(isSent);
});
