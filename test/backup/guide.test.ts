import { expect, test } from 'vitest';
import { runMarkdown } from '../support/markdown.ts';
import { pageHitsOf, webOf, weirIn } from '../support/weir.ts';

test("the guide's commands run", async () => {
  const [site] = await webOf({ pages: 30 });
  const weir = weirIn('embedded');
  await runMarkdown('docs/backups.md', weir, { 'https://example.org/': site.home });
  expect(weir.read('corpus.jsonl')).toHaveLength(30);
  expect(pageHitsOf(site)).toHaveLength(30);
});
