import { expect, test } from 'vitest';
import { TabQueue } from '../../fetch/browser/tab-queue.ts';

test("a site's pages follow each other into a tab, but not without end", async () => {
  const queue = new TabQueue(1);
  let order = '';
  const enter = (site) =>
    queue.during(site, async () => {
      order += site;
    });
  await Promise.all([...'ab'.repeat(25)].map(enter));
  await enter('c');
  expect(order).toBe(`${'a'.repeat(20)}${'b'.repeat(20)}aaaaabbbbbc`);
});
