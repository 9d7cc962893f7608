import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { toWrites } from '../../operators/map-batch.ts';
import { Graph } from '../../runtime/graph.ts';
import { isDone } from '../../runtime/progress.ts';
import { write } from '../../schemas/topic.ts';
import { allTopics, topics } from '../../schemas/topics.ts';
import { diagramOf, PAGE } from '../../scripts/graph-diagram.mjs';
import { graph, stages } from '../../topologies/graph.ts';
import { childOf } from '../../urls/links.ts';
import { stopTime } from '../support/topology-driver.ts';
import { virtualCrawl } from '../support/virtual-crawl.ts';

const namesOf = (list) => list.map(({ name }) => name);
const linesOf = (edges) => edges.map(({ stage, topic }) => `${topic} > ${stage}`);

test('stages stop in the order that data flows, whatever the order of the table', () => {
  const order = namesOf(new Graph(stages.toReversed()).stages);
  expect(order.filter((name) => /ingest|crawl|parse|curate|sink/.test(name))).toEqual([
    'ingest',
    'crawl',
    'parse',
    'curate',
    'sink',
  ]);
});

test('a crawl waits for all that can bring a URL or a document, and not for what never falls silent', () => {
  expect(linesOf(graph.workEdges)).toEqual([
    'seeds > ingest',
    'links > crawl',
    'verdicts > crawl',
    'pages > parse',
    'documents > curate',
    'deletions > curate',
    'rechecks > curate',
    'answers > curate',
  ]);
  expect(linesOf(graph.resultEdges)).toEqual(expect.arrayContaining(['corpus > sink', 'withdrawals > sink']));
  expect(linesOf(graph.resultEdges)).not.toContain('ip-history > sink');
});

test('every log has a reader, and curate alone writes the corpus', () => {
  expect(namesOf(allTopics.filter((topic) => topic.kind === 'log' && graph.readersOf(topic).length === 0))).toEqual([]);
  for (const topic of [topics.corpus, topics.withdrawals])
    expect(namesOf(stages.filter(({ writes }) => writes.includes(topic)))).toEqual(['curate']);
});

test('the diagram is what npm run docs draws', () => {
  expect(readFileSync(PAGE, 'utf8')).toContain(diagramOf(graph));
});

test.each(readdirSync('topologies').filter((name) => name.endsWith('.ts')))(
  'topologies/%s fits on a screen',
  (name) => {
    expect(readFileSync(`topologies/${name}`, 'utf8').trimEnd().split('\n').length).toBeLessThanOrEqual(80);
  },
);

/** All that a new stage needs: this, and its place in the table. */
const printVersions = {
  name: 'print-versions',
  reads: [topics.pages],
  writes: [topics.links],
  build: (input) => ({
    output$: input
      .from(topics.pages)
      .pipe(
        toWrites(({ link, url }) =>
          link.depth > 0 ? [] : write(topics.links, childOf(link, { url: `${url}print`, kind: 'page' }, Date.now())),
        ),
      ),
  }),
};

test('a new stage is read for, stopped in its turn, waited for and drawn', async () => {
  const grown = new Graph([...stages, printVersions]);
  expect(grown.readersOf(topics.pages)).toEqual(['parse', 'print-versions']);
  expect(namesOf(grown.stages).indexOf('print-versions')).toBeGreaterThan(namesOf(grown.stages).indexOf('crawl'));
  expect(diagramOf(grown)).toContain('print-versions -- "links" --> crawl');
  const reading = (lag) => ({ jobs: [], lags: [{ stage: 'print-versions', topic: 'pages', end: 1, lag }] });
  expect([1, 0].map((lag) => isDone(grown.workEdges, [reading(lag), reading(lag)]))).toEqual([false, true]);

  stopTime();
  const run = await virtualCrawl({ stages: grown.named(['print-versions']) });
  run.seed(['http://a.test/']);
  await run.driver.advance(10_000);
  expect(run.pageHits().map(({ path }) => path)).toEqual(['/', '/print']);
});

test('a write that a stage has not declared fails it', async () => {
  stopTime();
  const run = await virtualCrawl({ stages: [{ ...printVersions, writes: [] }] });
  run.seed(['http://a.test/']);
  await expect(run.driver.advance(10_000)).rejects.toThrow('does not declare that it writes links');
});

test('each file directly in topologies/ has at most 80 lines', () => {
  const files = readdirSync('topologies').filter((name) => name.endsWith('.ts'));
  const linesOf = (name) => readFileSync(`topologies/${name}`, 'utf8').trimEnd().split('\n').length;
  expect(files).toContain('crawl.ts');
  expect(files.filter((name) => linesOf(name) > 80)).toEqual([]);
});
