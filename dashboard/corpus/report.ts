import { hash, randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Warehouse } from '../../backends/warehouse.ts';
import type { Contents, Report, Sample } from '../page/corpus/wire.ts';
import { randomIds, readSamples } from './samples.ts';

const RANDOM_SAMPLES = 24;
/** How much of a text is kept. The random samples are there to be read, and a group's examples to be glanced at. */
const [RANDOM_CHARACTERS, EXAMPLE_CHARACTERS] = [6000, 1500];
/** With the drawing code and the figures, that keeps the file under 5 MB. */
const SAMPLES_BYTES = 4_000_000;
const STYLESHEETS = ['../page/style.css', '../page/corpus/corpus.css'];

/** With no `<`, nothing in it can end its element or open a comment. */
const asScriptData = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

/** Shortens every text until all fit, as they may not with many scores. If that is not enough, the last samples go. */
export function fitted(samples: Sample[], bytes: number, characters = RANDOM_CHARACTERS): Sample[] {
  const cut = samples.map((sample) => ({ ...sample, text: [...sample.text].slice(0, characters).join('') }));
  if (Buffer.byteLength(asScriptData(cut)) <= bytes) return cut;
  if (characters > 0) return fitted(cut, bytes, characters >> 1);
  return fitted(cut.slice(0, cut.length >> 1), bytes, 0);
}

/** Adds to the contents every page that the drawing code may ask for. */
export async function readReport(warehouse: Warehouse, contents: Contents): Promise<Report> {
  const { job, filters, duplicates, scores } = contents;
  const random = await randomIds(warehouse, { job, start: randomBytes(8).toString('hex'), count: RANDOM_SAMPLES });
  const groups = [...filters, ...duplicates, ...scores.flatMap(({ kept, dropped }) => [...kept, ...dropped])];
  const examples = [...new Set(groups.flatMap(({ examples }) => examples))].filter((id) => !random.includes(id));
  const samples = [
    ...(await readSamples(warehouse, random, RANDOM_CHARACTERS)),
    ...(await readSamples(warehouse, examples, EXAMPLE_CHARACTERS)),
  ];
  return { contents, random, samples: fitted(samples, SAMPLES_BYTES) };
}

/** One page that needs nothing else. Its policy lets only its own script and style run, and nothing load. */
export async function reportHtml(report: Report): Promise<string> {
  const read = (path: string) => readFile(new URL(path, import.meta.url), 'utf8');
  const [script, ...sheets] = await Promise.all([read('../report.js'), ...STYLESHEETS.map(read)]);
  const style = sheets.join('');
  const only = (source: string) => `'sha256-${hash('sha256', source, 'base64')}'`;
  const policy =
    `default-src 'none'; script-src ${only(script)}; style-src ${only(style)}; base-uri 'none'; form-action 'none'; ` +
    "require-trusted-types-for 'script'";
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="content-security-policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Weir corpus report</title>
<style>${style}</style>
</head>
<body>
<header><h1>Corpus report</h1><span id="subject" class="quiet"></span></header>
<noscript>This report is drawn by a script inside it. Let this file run scripts to see it.</noscript>
<main><div id="report" class="corpus wide"></div></main>
<script id="data" type="application/json">${asScriptData(report)}</script>
<script>${script}</script>
</body>
</html>
`;
}
