// @module-tag slow
import { Subject } from 'rxjs';
import { expect, test, vi } from 'vitest';
import { Job } from '../../jobs/job.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { startAlerts } from '../../runtime/alerts.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { failedItem } from '../../urls/reports.ts';
import { openEmbedded } from '../corpus/exports.ts';

const LAST_NIGHT = Date.now() - 86_400_000;
const LAMP = { name: 'Lamp', price: 5 };
const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
const placeOf = (job, page, host = 'a.test') => ({ id: `${host}${page}`, job, host, url: `http://${host}/p/${page}` });
const itemOf = (place, fields) => ({ ...place, rule: 'product', fields: JSON.stringify(fields) });

/** A worker's alerts, from its start to its stop. `act` gives it records. The result is what it warned of. */
async function run(warehouse, name, act, rule = {}) {
  const items = { product: { fields: { name: 'h1', price: { css: '.price', required: true } }, ...rule } };
  const job = new Job(newJobRecord(name, { items }, 1));
  const [written$, delivered$, warnings, queries] = [new Subject(), new Subject(), [], []];
  const context = {
    workerId: 'worker',
    settings: workerSettings.parse({ alerts: { every: '1h' } }),
    records: { written$, publish: async () => {} },
    jobs: { get: () => job },
    warehouse: { select: (...query) => queries[queries.push(warehouse.select(...query)) - 1] },
    log: { warn: (message) => warnings.push(message), debug: (message) => warnings.push(message) },
  };
  const stop = startAlerts(context, [{ stage: { reads: [topics.corpus] }, delivered$ }]);
  await Promise.all(queries);
  await new Promise(setImmediate);
  act({
    page(page, fields, host) {
      const place = placeOf(name, page, host);
      written$.next(write(topics.documents, { document: place }));
      const failure = { reason: 'invalid-item', detail: 'product: price: it is required, and was not found' };
      const item = fields && itemOf(place, fields);
      if (item) written$.next('price' in fields ? write(topics.items, item) : failedItem(item, null, failure, 0));
    },
    deliver: (topic, values) => delivered$.next({ topic, values }),
  });
  // The clock stands still, so a slow machine cannot use up the time that a stopping worker gives its queries.
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  await stop().finally(vi.useRealTimers);
  return warnings.join('\n');
}

test('fields are compared with the items of earlier rounds', { timeout: 120_000 }, async () => {
  const warehouse = openEmbedded();
  const stored = range(30).map((page) => ({ ...itemOf(placeOf('old', page), LAMP), fetched_at: LAST_NIGHT }));
  await warehouse.insert('items_rows', stored);
  const night = (job, pages, fields, rule) =>
    run(warehouse, job, ({ page }) => pages.forEach((each) => void page(each, fields)), rule);

  expect(await night('old', range(2), LAMP)).toBe('');
  expect(await night('old', range(2), { name: 'Lamp' })).toMatch(
    /^Alert field-stopped-matching: On a.test.* matches price \(in 100%[^,]*$/,
  );
  expect(await night('old', range(2))).toMatch(/no longer matches name .*, price /);
  // Pages that never gave items, such as the last of a resumed crawl, prove nothing unless the rule names them.
  expect(await night('old', range(200, 100))).toBe('');
  expect(await night('old', range(20, 100), undefined, { urls: '/p/' })).toMatch(/field-stopped-matching/);
  const oneHostOfTwo = await run(warehouse, 'old', ({ page }) => [page(1, LAMP, 'b.test'), page(1)]);
  expect(oneHostOfTwo).toMatch(/^Alert field-stopped-matching: On a.test/);

  expect(await night('new', range(1), { name: 'Lamp', price: null })).toMatch(
    /^Alert field-never-matched: .*product, price has never/,
  );
  expect(await night('new', range(1))).toMatch(/name, price have never matched/);
  expect(await night('new', range(1), undefined, { urls: '/shop/' })).toMatch(/hold for no page/);
  expect(await night('new', [])).toBe('');
});

test('a worker that has just started knows what is usual for a host', { timeout: 120_000 }, async () => {
  const warehouse = openEmbedded();
  const pages = (fields, job = 'old') => range(20).map((page) => ({ ...placeOf(job, page), ...fields }));
  await warehouse.insert('verdicts_rows', pages({ verdict: 'kept', decided_at: LAST_NIGHT }));
  await warehouse.insert('corpus_rows', pages({ word_count: 900, fetched_at: LAST_NIGHT }));
  const night = (job, verdict, word_count) =>
    run(warehouse, job, ({ deliver }) => {
      deliver(topics.verdicts, pages({ verdict }, job));
      if (word_count) deliver(topics.corpus, pages({ word_count }, job));
    });

  expect(await night('old', 'kept', 800)).toBe('');
  expect(await night('old', 'too-short')).toMatch(/kept-collapsed.* 0% .* down from 100%/);
  expect(await night('old', 'kept', 60)).toMatch(/text-collapsed.* 60 words .* down from 900/);
  expect(await night('new', 'no-text')).toBe('');
});
