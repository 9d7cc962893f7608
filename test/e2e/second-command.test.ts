import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';
import { articleOf, linkTo, siteOf } from '../support/site.ts';
import { pageHitsOf, QUICKLY, weirIn } from '../support/weir.ts';

vi.setConfig({ testTimeout: 240_000 });

test('the commands after a crawl say what stopped it, and a failed one leaves its file alone', async () => {
  const site = await siteOf({
    '/': articleOf(1, linkTo('/a')),
    '/a': articleOf(2, linkTo('/deep')),
    '/short': '<p>Hi</p>',
  });
  const weir = weirIn('embedded');
  const crawl = (...args) => weir.run('crawl', '--out', 'out.jsonl', ...QUICKLY, ...args);
  const printed = async (...args) => (await weir.run(...args)).stdout;
  const bare = site.origin.replace('http://', '');

  const first = await crawl(`${site.origin}/`, '--max-pages', '1', '--max-depth', '1');
  expect(first.stderr).toContain('Wrote 1 document to out.jsonl.');
  expect(await printed('status')).toMatch(/^Stopped at its page limit, with 1 URL queued/);
  expect(await printed('explain', `${bare}/a`)).toContain('beyond the page limit: maxPages is 1');
  expect(await printed('explain', `${site.origin}/deep`)).toContain('maxDepth is 1 and maxPages is 1');
  expect(await printed('show', `${bare}/`)).toBe(`${weir.read('out.jsonl')[0].text}\n`);
  expect(await weir.run('show', `${site.origin}/a`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('weir explain'),
  });

  const written = readFileSync(join(weir.folder, 'out.jsonl'), 'utf8');
  const failed = await crawl(`${site.origin}/missing`, '--job', 'failing');
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('out.jsonl is left as it was') });
  expect(failed.stderr).not.toContain('Done');
  expect((await crawl(`${site.origin}/short`, '--job', 'empty')).stderr).toContain('The corpus is empty');
  expect(readFileSync(join(weir.folder, 'out.jsonl'), 'utf8')).toBe(written);
});

test('a second command does what it asks, or names the command that does', async () => {
  const german = writeProse('de', seededRandom(3), 'marker3').paragraphs.join('</p><p>');
  const site = await siteOf({
    '/': articleOf(1, linkTo('/a', '/b')),
    '/a': articleOf(2, linkTo('/a/deep')),
    '/b': `<article><p>${german}</p></article>`,
    '/a/deep': articleOf(4),
  });
  const second = await siteOf({ '/': site.pages['/'] });
  const weir = weirIn('embedded');
  const pathsIn = (file) =>
    weir
      .read(file)
      .map(({ url }) => new URL(url).pathname)
      .sort();
  const takeHits = () => pageHitsOf({ hits: site.hits.splice(0) }).map(({ path }) => path);
  async function crawl(...args) {
    const { status, stderr } = await weir.run('crawl', ...args);
    expect(status, stderr).toBe(0);
    return stderr;
  }

  writeFileSync(join(weir.folder, 'first.yaml'), `seeds: [${site.origin}/]\nquality.minWords: 10\nexclude: '*/b'\n`);
  const first = await crawl('--config', 'first.yaml', '--max-pages', '2', '--out', 'out.jsonl', ...QUICKLY);
  expect(first).toContain(`Out of scope: 1 linked URL, such as ${site.origin}/b`);
  expect(first).toContain('To fetch more: weir crawl --max-pages 4');
  expect(first).not.toContain('AUC');
  expect(takeHits()).toEqual(['/', '/a']);

  // It leaves out --out and --allow-net, mends the scope, and lowers the depth under that of a queued URL.
  const bare = await crawl('--exclude', '*/c', '--max-pages', '3', '--max-depth', '1');
  expect(bare).toContain('Resuming job default in ./weir-data, with 2 URLs fetched and 1 URL queued.');
  expect(bare).toMatch(/earlier settings: allowNet 127.0.0.0\/8, out out.jsonl, .*quality.minWords 10.* --reset/);
  expect(bare).toContain('This run: 1 URL fetched, 1 kept.');
  expect([takeHits(), pathsIn('out.jsonl')]).toEqual([['/b'], ['/', '/a', '/b']]);

  await crawl(`${site.origin}/`, '--languages', 'de', '--out', 'de.jsonl');
  expect([takeHits(), pathsIn('de.jsonl')]).toEqual([[], ['/b']]);

  const secondSite = [`${second.origin}/`, '--max-pages', '3', '--out', 'second.jsonl', ...QUICKLY];
  expect(await crawl(...secondSite)).toMatch(/has used its 3 pages on earlier seeds.* add --job/);
  expect(existsSync(join(weir.folder, 'second.jsonl'))).toBe(false);
  await crawl(...secondSite, '--job', 'second');
  expect(weir.read('second.jsonl')).toMatchObject([{ url: `${second.origin}/` }]);

  const fresh = await crawl(`${site.origin}/`, '--fresh', '--max-depth', '0', '--languages', 'en');
  expect(fresh).toContain('Job default: 1 URL fetched, 1 document in the corpus.');
  expect([takeHits(), pathsIn('de.jsonl')]).toEqual([['/'], ['/b']]);

  const { stdout, stderr } = await weir.run('export', '-');
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).job)
      .sort(),
  ).toEqual(['default', 'second']);
  expect(stderr).toContain('The jobs default, second share 1 text');
});

test('a crawl says what it waits for, and no command claims what it has not done', async () => {
  const site = await siteOf({}, { otherwise: 503 });
  const weir = weirIn('embedded');
  const seeded = await weir.run('seed', `${site.origin}/`, '--out', 'out.jsonl');
  expect(seeded.stderr).toContain('writes no --out file');

  const { child, output, ended } = weir.start('crawl', ...QUICKLY);
  await vi.waitFor(() => expect(output.stderr).toMatch(/Waiting for 127.0.0.1: http-503.* at most/), 60_000);
  await weir.run('set', 'maxRate=1');
  expect((await weir.run('unset', 'maxRate')).stderr).toContain('Unset maxRate.');
  child.kill('SIGINT');
  expect(await ended).toMatchObject({ status: 1, stderr: expect.stringMatching(/^Interrupted .* 1 URL queued/m) });
  expect((await weir.run('status')).stdout).not.toMatch(/\bdone\b/i);
});
