import { expect, test } from 'vitest';
import { runMarkdown } from '../support/markdown.ts';
import { weirIn } from '../support/weir.ts';

test("the guide's commands begin a trial, show it and take it back", async () => {
  const [{ stdout }] = await runMarkdown('docs/trials.md', weirIn('embedded'));
  expect(stdout.match(/A trial on 50% of hosts, begun at \S+, (is running|was taken back)/g)).toHaveLength(4);
  expect(stdout).toContain('timeout: (default) -> 5s');
});
