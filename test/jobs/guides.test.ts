import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { runMarkdown } from '../support/markdown.ts';
import { membersSite, PASSWORD } from '../support/members-site.ts';
import { reply } from '../support/virtual-crawl.ts';
import { htmlPage, inTurn } from '../support/virtual-web.ts';
import { weirIn } from '../support/weir.ts';

/** Runs a guide with `answer`, a function of a request, in the place of example.org. */
async function follow(page, answer, weir = weirIn('embedded'), replace = {}) {
  const server = createServer(async (request, response) => {
    const { url: path, method, headers } = request;
    const answered = answer({ path, method, headers, body: await buffer(request) }) ?? reply(404);
    response.writeHead(answered.status, answered.headers).end(answered.body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return runMarkdown(page, weir, { 'https://example.org': `http://127.0.0.1:${server.address().port}`, ...replace });
}

const json = (data, headers) => reply(200, { 'content-type': 'application/json', ...headers }, JSON.stringify(data));

test('the guide to answers', async () => {
  const [{ stdout }] = await follow('docs/answers.md', ({ path }) =>
    path === '/article' ? htmlPage(path) : undefined,
  );
  expect(stdout).toMatch(/1\W+kept\W+kept\W+2\W+failed\W+http-error\W+3\W+seen\W+seen/);
});

test('the guide to APIs', async () => {
  const weir = weirIn('embedded');
  const noindex = { 'x-robots-tag': 'noindex' };
  const pages = {
    '/api/posts': json({ results: [{ title: 'a' }, { title: 'b' }], next: '?page=2' }),
    '/api/posts?page=2': json({ results: [{ title: 'c' }], next: null }),
    '/api/authors/1/posts': json({ results: [{ title: 'd' }] }),
    '/api/authors/3/posts': json({ results: [{ title: 'e' }] }),
    '/wp-json/wp/v2/posts': json([{ id: 1 }], { ...noindex, link: '<?page=2>; rel="next"' }),
    '/wp-json/wp/v2/posts?page=2': json([{ id: 2 }], noindex),
  };
  await follow('docs/apis.md', ({ path }) => pages[path], weir);
  const titles = weir.read('posts.jsonl').map(({ fields }) => fields.title);
  expect(titles.sort()).toEqual([...'abcde']);
  expect(await weir.sql("SELECT url FROM items WHERE job = 'blog'")).toHaveLength(2);
});

test('the guide to accounts', async () => {
  const [weir, site] = [weirIn('embedded'), membersSite({ pages: 3 })];
  site.begin('browser');
  writeFileSync(join(weir.folder, 'cookies.txt'), '127.0.0.1\tFALSE\t/\tFALSE\t0\tid\tbrowser\n');
  await follow('docs/accounts.md', site.answer, weir, { 'your password': PASSWORD });
  expect([weir.read('wiki.jsonl').length, weir.read('members.jsonl').length, site.signIns]).toEqual([4, 4, 1]);
});

test("the guide to a team's job", async () => {
  const lamp = (name) => reply(200, { 'content-type': 'text/html' }, `<h1>Lamp</h1><p class="${name}">5 €</p>`);
  const agents = [];
  const pages = { '/lamp': inTurn(lamp('price'), lamp('cost')) };
  const [applied, changed, , first, second] = await follow('docs/team.md', ({ path, headers }) => {
    if (path === '/') agents.push(headers['user-agent']);
    return pages[path]?.();
  });
  expect(agents).toEqual(['PriceBot/1', 'PriceBot/1']);
  expect(applied.stdout).toContain('PriceBot/1');
  expect(changed.stdout).toMatch(/userAgent +PriceBot\/1 .*maxDepth: 0 -> \(default\)/s);
  expect(first.stderr).not.toContain('Alert');
  expect(second.stderr).toMatch(/field-stopped-matching: .* price/);
});
