import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, query } from '../../dist/index.js';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';
import { scratchFolder } from '../support/scratch.ts';
import { MODES, QUICKLY, webOf, weirIn } from '../support/weir.ts';

const article = (seed) => `<p>${writeProse('en', seededRandom(seed), 'marker').paragraphs.join('<p>')}`;
const serving =
  (body, type = 'text/html; charset=utf-8') =>
  (_, response) =>
    response.writeHead(200, { 'content-type': type }).end(body);
const byId = (rows) => rows.toSorted((a, b) => a.id.localeCompare(b.id));

/** A site whose home page is an article that links to each of `routes`. */
async function siteWith(routes) {
  const links = Object.keys(routes).map((path) => `<a href="${path}"></a>`);
  const [site] = await webOf({
    pages: 1,
    routes: { '/': serving(`<nav>${links.join('')}</nav>${article(1)}`), ...routes },
  });
  return site;
}

const SETTINGS = `
mask: email
items:
  product:
    urls: /shop/
    fields:
      name: h1
      price: { css: .price, type: number }
`;

test.each(MODES)(
  '%s, each page gets its verdict, and reprocessing the archive gives the same corpus',
  { timeout: 180_000 },
  async (mode) => {
    const site = await siteWith({
      '/copy': serving(article(1)),
      '/near': serving(`${article(1)} Updated today.`),
      '/other': serving(
        `<meta property="article:published_time" content="1066-10-14">${article(2)} Ask ann@firm.test.`,
      ),
      '/thin': serving('<p>Nothing here yet.'),
      '/nearly': serving(article(3).split(' ').slice(0, 47).join(' ')),
      '/private': serving(`<meta name=robots content=noai>${article(4)}`),
      '/broken.pdf': serving('%PDF-1.7\nnonsense', 'application/pdf'),
      '/shop/kettle': serving('<h1>Kettle</h1><p class=price>1.299,00 €'),
      '/shop/mill': serving('<h1>Mill</h1><p class=price>on request'),
    });
    const weir = weirIn(mode);
    writeFileSync(join(weir.folder, 'weir.yaml'), SETTINGS);
    expect(await weir.run('crawl', site.home, ...QUICKLY, '--warc', 'warc', '--out', 'a.jsonl')).toMatchObject({
      status: 0,
    });

    const verdicts = Object.fromEntries(
      (await weir.sql('SELECT path(url) AS path, * FROM verdicts')).map((row) => [row.path, row]),
    );
    expect(verdicts).toMatchObject({
      '/': { verdict: 'kept' },
      '/copy': { verdict: 'duplicate', detail: verdicts['/'].id },
      '/near': { verdict: 'near-duplicate', detail: verdicts['/'].id },
      '/thin': { verdict: 'too-short', value: 3, text: 'Nothing here yet.' },
      '/nearly': { verdict: 'review', value: 47, draft: expect.stringContaining('"content_hash"') },
      '/private': { verdict: 'noai', text: '' },
      '/shop/kettle': { verdict: 'items', value: 1 },
    });
    const outcome =
      'SELECT arraySort(groupArray(reason)) AS reasons, (SELECT groupArray(fields) FROM items) AS items FROM dead_letters';
    const items = ['{"name":"Kettle","price":1299}'];
    expect(await weir.sql(outcome)).toEqual([{ reasons: ['damaged-pdf', 'invalid-item'], items }]);
    expect(weir.read('a.jsonl').find(({ url }) => url.endsWith('/other'))).toMatchObject({
      published_at: null,
      text: expect.stringContaining('email@example.com'),
    });

    const again = weirIn(mode);
    const archive = readFileSync(join(weir.folder, 'warc', readdirSync(join(weir.folder, 'warc'))[0]));
    writeFileSync(join(again.folder, 'torn.warc.gz'), Buffer.concat([archive.subarray(0, 100), archive, archive]));
    const requests = site.hits.length;
    const run = await again.run(
      'reprocess',
      'torn.warc.gz',
      '--config',
      join(weir.folder, 'weir.yaml'),
      '--threads',
      '1',
      '--out',
      'b.jsonl',
    );
    expect(run).toMatchObject({ status: 0, stderr: expect.not.stringContaining('noai') });
    expect(byId(again.read('b.jsonl'))).toEqual(byId(weir.read('a.jsonl')));
    expect(await again.sql(outcome)).toEqual([{ reasons: ['damaged-pdf', 'damaged-warc', 'invalid-item'], items }]);
    expect(site.hits).toHaveLength(requests);
  },
);

test("the library's steps drop and change documents, one that throws makes a dead letter, and dropped text expires", async () => {
  const site = await siteWith({
    '/drop': serving(article(2)),
    '/throw': serving(article(3)),
    '/same': serving(article(4)),
  });
  const place = { data: join(scratchFolder(), 'data'), env: {} };
  function document({ url }) {
    if (url.endsWith('/throw')) throw new Error('no model');
    return !url.endsWith('/drop') && { text: 'The same for all.' };
  }
  await crawl({
    ...place,
    seeds: [site.home],
    allowNet: '127.0.0.0/8',
    maxRate: 100,
    threads: 1,
    keepDropped: '1ms',
    steps: { name: 'mine', document },
  });
  expect(
    await query('SELECT path(url) AS path, verdict, detail, text FROM verdicts ORDER BY path', place),
  ).toMatchObject([
    { path: '/', verdict: 'kept' },
    { path: '/drop', verdict: 'step', detail: 'mine', text: '' },
    { path: '/same', verdict: 'duplicate' },
    { path: '/throw', verdict: 'failed', detail: 'step-failed: mine: no model' },
  ]);
});

test('extract prints a line for each file, in order, whatever becomes of it', async () => {
  const weir = weirIn('embedded');
  const files = {
    'a.html': `<title>A</title>${article(1)}`,
    'b.pdf': '%PDF-1.7\n',
    'c.html': '<h1>Kettle</h1><p class=price>¥1,299',
    'd.txt': 'Too short.',
    'rules.yaml': SETTINGS,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(weir.folder, name), content);
  const { status, stdout } = await weir.run(
    'extract',
    '--config',
    'rules.yaml',
    'a.html',
    'b.pdf',
    'missing.html',
    'c.html',
    'd.txt',
  );
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { file: 'a.html', title: 'A', language: 'en', verdict: 'kept' },
    { file: 'b.pdf', text: '', verdict: 'damaged-pdf' },
    { file: 'missing.html', verdict: 'unreadable-file' },
    { file: 'c.html', items: [{ rule: 'product', fields: { name: 'Kettle', price: 1299 } }] },
    { file: 'd.txt', text: 'Too short.', verdict: 'too-short' },
  ]);
  expect(status).toBe(1);
});
