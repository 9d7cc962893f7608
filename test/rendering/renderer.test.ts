import { Registry } from 'prom-client';
import { describe, expect, test } from 'vitest';
import { processMetrics } from '../../dashboard/metrics/process.ts';
import { carriedText } from '../../fetch/rendering/carried-text.ts';
import { Renderer } from '../../fetch/rendering/renderer.ts';
import { Job } from '../../jobs/job.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { writeProse } from '../../testweb/prose.ts';
import { seededRandom } from '../../testweb/random.ts';
import { normalizeWithClearRoute, normalizeWithRoute } from '../../urls/hash-routes.ts';

const job = new Job(newJobRecord('job', { render: 'auto' }, 0));
const textOf = (number) => writeProse('en', seededRandom(number), `marker${number}`).paragraphs.join('\n\n');
const htmlOf = (number) => `<p>${textOf(number).replaceAll('\n\n', '</p><p>')}</p>`;
const [STORY, ABOUT] = [htmlOf(1), htmlOf(2) + htmlOf(3)];
const MENU = '<nav><a href="/next">Next</a></nav>';

/** A renderer whose browser turns each page into `draw(url)`, or leaves it as it is. */
function rendererWith(draw = () => undefined) {
  const ran = [];
  const renderer = new Renderer({
    async run({ url, document }) {
      ran.push(url);
      return { html: Buffer.from(draw(url) ?? document.body), requests: { answered: 0, refused: 0 } };
    },
  });
  const needOf = (html, path = '/') => {
    const body = Buffer.from(`<!doctype html><body>${html}<script src="/app.js"></script>`);
    const response = { status: 200, headers: { 'content-type': 'text/html' }, body };
    return renderer.needOf({ url: `http://a.test${path}`, job, response, wantsLinks: true });
  };
  return { ran, needOf, render: (html, path) => renderer.render(needOf(html, path)) };
}

describe('a page needs its scripts', () => {
  test.each([
    ['an empty shell', '<div id="root"></div>'],
    ["a framework's own element", '<app-root>Loading…</app-root>'],
    [
      'a call for JavaScript',
      `${MENU}<p>This site works only with JavaScript. Please turn it on, and load it again.</p>`,
    ],
    ['an empty main beside a sidebar', `${MENU}<main></main><aside>${ABOUT}</aside>`],
    ['an empty main after a long text of the site', `${MENU}<div class="about">${ABOUT}</div><main></main>`],
    ['an empty mount before an article of the site', `${MENU}<div id="app"></div><article>${ABOUT}</article>`],
    ['an empty box, a long text and no link', `<div id="stage"></div><div class="about">${ABOUT}</div>`],
    [
      'an empty box beside a text with no headline',
      `${MENU}<div class="stage"></div><div>${ABOUT.slice(0, 1000)}</div>`,
    ],
    ['a headline above an empty body', `${MENU}<article><h1>Story</h1><div class="post-content"></div></article>`],
    ['links to hash routes', `<a href="#/guide">Guide</a><main>${STORY}</main>`],
  ])('with %s', (_, html) => expect(rendererWith().needOf(html)).toBeDefined());

  test('if its text is that of another page, beside an empty box', () => {
    const { needOf } = rendererWith();
    const html = `${MENU}<h1>Site</h1><div class="about">${ABOUT.slice(0, 1000)}</div><div id="stage"></div>`;
    expect([needOf(html, '/1'), needOf(html, '/2')?.cause]).toEqual([undefined, 'same-text']);
  });
});

test.each([
  ['an article', `${MENU}<article>${STORY}</article><div id="comments"></div>`],
  ['a text with no container', `${MENU}<h1>Story</h1>${STORY}<div id="fb-root"></div>`],
  ['an application that its server has drawn', `<div id="__next">${MENU}${STORY}</div>`],
  ['an index', `<main>${'<a href="/story">A story</a>'.repeat(8)}</main><div id="ad"></div>`],
  ['a shell that opts out', '<meta name="robots" content="noai"><div id="app"></div>'],
])('%s is left as it came', (_, html) => expect(rendererWith().needOf(html)).toBeUndefined());

describe('text that a page carries', () => {
  const script = (value, attributes = '') => `<script ${attributes}>${JSON.stringify(value)}</script>`;

  test.each([
    ['Next.js', script({ props: { pageProps: { post: { contentHtml: STORY } } } }, 'id="__NEXT_DATA__"')],
    ['Nuxt 2', `<script>window.__NUXT__={data:[{page:{body:${JSON.stringify(STORY)}}}]}</script>`],
    ['Nuxt 3', script([{ data: 1 }, { title: 2, content: 3 }, 'Story', STORY], 'id="__NUXT_DATA__"')],
    ['JSON-LD', script({ '@type': 'Article', articleBody: textOf(1) }, 'type="application/ld+json"')],
  ])('is taken from %s with no browser', async (_, data) => {
    const { render, ran } = rendererWith();
    const { report, response } = await render(`${MENU}<div id="app"></div>${data}`);
    expect([report.outcome, ran]).toEqual(['data', []]);
    expect(response.body.toString()).toMatch(/<div id="app"><article><p>[^<]+<\/p>[\s\S]*marker1/);
  });

  test.each([
    ['one of a list', { posts: [{ body: STORY }, { body: htmlOf(4) }] }],
    ['paid for', { articleBody: textOf(1), isAccessibleForFree: false }],
    ['a teaser', { articleBody: `${textOf(1)}…` }],
  ])('is not taken if it is %s', (_, value) => expect(carriedText(script(value))).toBeUndefined());

  test('is read once, however many fields refer to it', () => {
    const text = `<p>${'A word. '.repeat(60_000)}</p>`;
    expect(carriedText(script([text, ...Array(40_000).fill({ body: 0 })], 'id="__NUXT_DATA__"'))).toBe(text);
  });
});

test('a pattern that gains nothing is sampled ever more rarely, until a sample gains', async () => {
  let draws = '/story/';
  const { render, ran } = rendererWith((url) => (url.includes(draws) ? `<main>${STORY}</main>` : undefined));
  async function renderedOf(count, stem) {
    ran.length = 0;
    for (let page = 0; page < count; page++)
      await render(`${MENU}<main></main><p>${'A photo. '.repeat(9)}`, stem + page);
    return ran.length;
  }
  expect(await renderedOf(10, '/story/')).toBe(10);
  expect(await renderedOf(2 + 20 + 40, '/photo/')).toBe(2 + 2);
  expect(await renderedOf(10, '/story/')).toBe(10);
  draws = '/photo/';
  expect(await renderedOf(80 + 10, '/photo/')).toBe(1 + 10);
});

test.each([
  ['#/guide', '#/guide', '#/guide'],
  ['#!guide', '#!guide', '#!guide'],
  ['#guide/start', '', '#guide/start'],
  ['#/', '', ''],
  ['#section', '', ''],
])('the route of %s is "%s", and "%s" on a rendered page', (href, clear, rendered) => {
  expect(normalizeWithClearRoute(href, 'http://a.test/')).toBe(`http://a.test/${clear}`);
  expect(normalizeWithRoute(href, 'http://a.test/')).toBe(`http://a.test/${rendered}`);
});

test('the metrics count renderings by cause and outcome', async () => {
  const registry = new Registry();
  const record = { job: 'job', host: 'a.test', cause: 'no-text', outcome: 'gained', duration_ms: 1500 };
  processMetrics(registry)(write(topics.renders, record));
  const text = await registry.metrics();
  expect(text).toContain('weir_renders_total{crawl_job="job",cause="no-text",outcome="gained"} 1');
  expect(text).toContain('weir_render_seconds_total{crawl_job="job"} 1.5');
});
