import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { articleOf, siteOf } from '../support/site.ts';
import { QUICKLY, weirIn } from '../support/weir.ts';

const linkTo = (...paths) => ({ more: paths.map((path) => `<a href="${path}">More</a>`).join(' ') });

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
  expect(await printed('explain', `${site.origin}/deep`)).toContain('maxDepth is 1');
  expect(await printed('show', `${bare}/`)).toBe(`${weir.read('out.jsonl')[0].text}\n`);
  expect(await weir.run('show', `${site.origin}/a`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('weir explain'),
  });

  const written = readFileSync(join(weir.folder, 'out.jsonl'), 'utf8');
  const failed = await crawl(`${site.origin}/missing`, '--job', 'failing');
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining('out.jsonl is left as it was') });
  expect(readFileSync(join(weir.folder, 'out.jsonl'), 'utf8')).toBe(written);

  expect((await crawl(`${site.origin}/short`, '--job', 'empty')).stderr).toContain('The corpus is empty');
});
