import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { until } from '../../support/wait.ts';
import { MODES, pageHitsOf, QUICKLY, urlsOf, webOf, weirIn } from '../support/weir.ts';

describe.each(MODES)('%s', (mode) => {
  test('a crawl gives each page once, in the file and in SQL, and a second run fetches nothing', async () => {
    const [site, doubled, outsider] = await webOf(
      { pages: 30, weight: 'full', gzip: true },
      { pages: 20, duplicateEvery: 4 },
      {},
    );
    site.routes['/out'] = (_, response) =>
      response.writeHead(200, { 'content-type': 'text/html' }).end(`<a href="${outsider.home}">Away</a>`);
    const weir = weirIn(mode);
    writeFileSync(
      join(weir.folder, 'seeds.txt'),
      [site.home, 'http://[broken', `${site.origin}/out`, doubled.home].join('\n'),
    );

    const first = await weir.run('crawl', 'seeds.txt', '--out', 'corpus.jsonl', ...QUICKLY);
    expect(first).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining('seeds.txt line 2') });
    const documents = weir.read('corpus.jsonl');
    expect(urlsOf(documents.filter(({ host }) => host === site.host))).toEqual(site.pageUrls.toSorted());
    expect(documents.find(({ url }) => url === site.pageUrls[7])).toMatchObject({
      job: 'default',
      language: 'en',
      text: expect.stringContaining(site.markerOf(7)),
    });
    expect(new Set(documents.map(({ content_hash }) => content_hash)).size).toBe(documents.length);
    expect(outsider.hits).toEqual([]);

    const requests = site.hits.length + doubled.hits.length;
    const [counts] =
      await weir.sql(`SELECT (SELECT count() FROM corpus) AS kept, (SELECT count() FROM fetches) AS requests,
      (SELECT countIf(verdict = 'duplicate') FROM verdicts) AS duplicates, (SELECT any(reason) FROM dead_letters) AS letter`);
    expect(counts).toEqual({ kept: documents.length, requests, duplicates: 50 - documents.length, letter: 'bad-seed' });
    expect(counts.duplicates).toBeGreaterThan(0);

    expect((await weir.run('crawl', 'seeds.txt', '--out', 'again.jsonl', ...QUICKLY)).status).toBe(0);
    expect(site.hits.length + doubled.hits.length).toBe(requests);
    expect(urlsOf(weir.read('again.jsonl'))).toEqual(urlsOf(documents));
  });

  test('a crawl that is interrupted and then killed resumes, and loses nothing', async () => {
    const [site] = await webOf({ pages: 120, delayMs: 60 });
    const weir = weirIn(mode);
    const command = ['crawl', site.home, '--out', 'corpus.jsonl', ...QUICKLY];

    const interrupted = weir.start(...command);
    await until(() => site.hits.length > 20, 10);
    interrupted.child.kill('SIGINT');
    expect(await interrupted.ended).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('Run it again to resume'),
    });
    expect(weir.read('corpus.jsonl')).toHaveLength(pageHitsOf(site).length);

    const killed = weir.start(...command);
    const killAt = site.hits.length + 20;
    await until(() => site.hits.length > killAt, 10);
    killed.child.kill('SIGKILL');
    await killed.ended;

    expect((await weir.run(...command)).status).toBe(0);
    expect(urlsOf(weir.read('corpus.jsonl'))).toEqual(site.pageUrls.toSorted());
  });

  test('--max-pages holds over hosts and runs', async () => {
    const sites = await webOf({ pages: 30 }, { pages: 30 }, { pages: 30 }, { pages: 30 });
    const weir = weirIn(mode);
    for (const limit of [17, 40]) {
      expect(
        (await weir.run('crawl', ...sites.map(({ home }) => home), '--max-pages', `${limit}`, ...QUICKLY)).status,
      ).toBe(0);
      expect(sites.flatMap(pageHitsOf)).toHaveLength(limit);
    }
  });

  test('seed, status, sql and export work beside a running worker', async () => {
    const [site] = await webOf({ pages: 15 });
    const weir = weirIn(mode);
    const worker = weir.start('run', ...QUICKLY);
    await until(() => worker.output.stderr.includes('is running'), 50);

    expect(
      (await weir.run('seed', site.home, '--job', 'news', '--max-rate', '100', '--user-agent', 'newsbot/2')).status,
    ).toBe(0);
    const status = JSON.parse((await weir.run('status', '--wait', '--json', '--hosts')).stdout);
    expect(status).toMatchObject({
      done: true,
      documents: 15,
      jobs: [{ job: 'news', state: 'done' }],
      hosts: [{ host: site.host }],
    });
    expect(status.workers).toHaveLength(1);
    expect(new Set(site.hits.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['newsbot/2']));
    expect((await weir.run('export', 'corpus.jsonl')).status).toBe(0);
    expect(weir.read('corpus.jsonl')).toHaveLength(15);

    worker.child.kill('SIGTERM');
    expect((await worker.ended).status).toBe(0);
  });
});

test('scope, patterns and depth narrow what is followed', async () => {
  const page =
    (...hrefs) =>
    (_, response) =>
      response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(hrefs.map((href) => `<a href="${href}">x</a>`).join(''));
  const [one, two] = await webOf({}, {});
  one.routes['/docs/'] = page('a', 'skip/b', '/blog/c', `${two.origin}/wiki/d`, `${two.origin}/e`);
  one.routes['/docs/a'] = page('too-deep');
  two.routes['/wiki/'] = page();
  const seeds = [`${one.origin}/docs/`, `${two.origin}/wiki/`];
  await weirIn('embedded').run(
    'crawl',
    ...seeds,
    '--scope',
    'prefix',
    '--exclude',
    '/skip/',
    '--max-depth',
    '1',
    ...QUICKLY,
  );
  expect(
    [one, two]
      .flatMap(pageHitsOf)
      .map(({ path }) => path)
      .sort(),
  ).toEqual(['/docs/', '/docs/a', '/wiki/', '/wiki/d']);
});
