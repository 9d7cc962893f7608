import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runMarkdown } from '../support/markdown.ts';
import { articleOf, linkTo, siteOf } from '../support/site.ts';
import { pageHitsOf, weirIn } from '../support/weir.ts';

vi.setConfig({ testTimeout: 240_000 });

const FAQ = `<title>Questions</title><article><p>The mill is open from the first of May to the end of September, and
  you can buy flour at the door. Dogs are welcome in the yard, but they have to stay on a lead.</p></article>`;

async function run(page, pages) {
  const site = await siteOf(pages);
  const weir = weirIn('embedded');
  const blocks = await runMarkdown(page, weir, { 'https://example.org': site.origin });
  const { files } = JSON.parse(readFileSync(join(weir.folder, 'my-dataset/manifest.json'), 'utf8'));
  return { site, blocks, corpus: weir.read('corpus.jsonl'), files };
}

test("the README's commands run, and its sample record has real fields", async () => {
  const pages = { '/': articleOf(1, linkTo('/some/page')), '/some/page': articleOf(2) };
  const { blocks, corpus, files } = await run('README.md', pages);
  expect(blocks[0].stdout).toMatch(/kept in the corpus.*^en\t2$/ms);
  expect(files).toMatchObject([{ rows: 2 }]);
  const [, sample] = /```json\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'));
  expect(Object.keys(corpus[0])).toEqual(expect.arrayContaining(Object.keys(JSON.parse(sample))));
});

test('the walk-through finds its two missing pages, and fetches none twice', async () => {
  const { site, blocks, corpus, files } = await run('docs/getting-started.md', {
    '/docs/': articleOf(1, linkTo('/docs/install', '/docs/faq', '/blog/launch')),
    '/docs/install': articleOf(2),
    '/docs/faq': FAQ,
    '/blog/launch': articleOf(3),
  });
  const [, shown, explained] = blocks;
  expect(shown.stdout).toContain('marker2');
  expect(explained.stdout).toMatch(/^State +out of scope.*^State +dropped: too-short/ms);
  expect(corpus).toHaveLength(4);
  expect(files).toMatchObject([{ rows: 4 }]);
  expect(pageHitsOf(site)).toHaveLength(4);
});
