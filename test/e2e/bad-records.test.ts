import avro from 'avsc';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withSession } from '../../dist/api/session.js';
import { query, seed, status } from '../../dist/index.js';
import { newJobRecord } from '../../dist/jobs/job-table.js';
import { write } from '../../dist/schemas/topic.js';
import { allTopics, topics } from '../../dist/schemas/topics.js';
import { until } from '../../support/wait.ts';
import { seededRandom } from '../../testweb/random.ts';
import { articleOf, siteOf } from '../support/site.ts';
import { QUICKLY, weirIn } from '../support/weir.ts';

const TEXTS = ['null', '7', '"text"', '[]', '{}', '{"id": 1}', '\u00c7', ''];
const DOCUMENT = { id: 'a', job: 'other', url: 'http://a.test/', text: 'Text', fetched_at: '2026-01-01T00:00:00Z' };
const UNSTORABLE = [{ fetched_at: 'soon' }, { word_count: 'many' }, { metadata: 7 }];

/** Any text on `seeds` is a URL, and the others are read only with proxies, with Kafka, or now and then. */
const UNREAD = ['seeds', 'ip-signals', 'ip-demand', 'ip-purchases', 'frontier-place', 'alerts', 'runs'];
const publish = (where, make) => withSession(where, 'writer', ({ records }) => records.bus.publish(make(records)));

async function running() {
  const weir = weirIn('embedded');
  const worker = weir.start('run', ...QUICKLY);
  await until(() => worker.output.stderr.includes('is running'), 50);
  const where = { data: `${weir.folder}/weir-data`, env: {} };
  const died = worker.ended.then(({ stderr }) => Promise.reject(new Error(stderr.slice(-1000))));
  died.catch(() => {});
  return { worker, where, done: () => Promise.race([status({ ...where, wait: true }), died]) };
}

test('on every topic, a record that cannot be used becomes a dead letter, and the stages go on', async () => {
  const site = await siteOf({ '/': articleOf(1) });
  const { worker, where, done } = await running();
  const random = seededRandom(6);
  vi.spyOn(Math, 'random').mockImplementation(() => random(2 ** 30) / 2 ** 30);
  onTestFinished(() => vi.restoreAllMocks());
  const messageOf = ({ name }, text, index) => ({ topic: name, key: `bad-${index}`, value: Buffer.from(text) });
  await publish(where, (records) => [
    ...allTopics.flatMap((topic) =>
      [...TEXTS, `junk on ${topic.name}`].map((text, index) => messageOf(topic, text, index)),
    ),
    ...[...UNSTORABLE, {}].map((changes) => messageOf(topics.corpus, JSON.stringify({ ...DOCUMENT, ...changes }), 0)),
    // These fit their schemas, and mean nothing.
    ...allTopics.flatMap((topic) =>
      Array.from({ length: 10 }, (_, index) =>
        records.encode({ topic, key: `odd-${index}`, value: avro.Type.forSchema(topic.shape.schema).random() }),
      ),
    ),
  ]);
  await seed({ ...where, seeds: [`${site.origin}/`] });
  await done();

  expect(await query('SELECT url FROM corpus ORDER BY url', where)).toEqual([
    { url: `${site.origin}/` },
    { url: DOCUMENT.url },
  ]);
  const payloads = (await query('SELECT payload FROM dead_letters', where)).map(({ payload }) => payload);
  const read = allTopics.filter(({ name }) => !UNREAD.includes(name));
  expect(payloads).toEqual(expect.arrayContaining(['null', ...read.map(({ name }) => `junk on ${name}`)]));
  expect(payloads.filter((payload) => payload.includes(DOCUMENT.url))).toHaveLength(UNSTORABLE.length);
  expect(worker.child.exitCode).toBe(null);
});

test('a job whose settings cannot be read is not served by the defaults', async () => {
  const site = await siteOf({ '/': articleOf(1) });
  const { where, done } = await running();
  const url = `${site.origin}/`;
  const random = avro.Type.forSchema(topics.pages.shape.schema).random();
  const page = {
    ...random,
    url,
    link: { ...random.link, job: 'newer', url, seed: url, visit: null, seed_ref: null, found_at: 0 },
    fetched_at: 0,
  };
  const job = newJobRecord('newer', { maskEverything: true }, Date.now());
  await publish(where, (records) =>
    [write(topics.jobs, job), write(topics.pages, page)].map((each) => records.encode(each)),
  );
  await done();
  expect(await query('SELECT url, reason, detail FROM dead_letters', where)).toEqual([
    { url, reason: 'job-settings', detail: expect.stringContaining('maskEverything') },
  ]);
});
