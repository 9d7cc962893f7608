import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { byLength, byPeriod } from '../../dashboard/corpus/parts.ts';
import { fitted } from '../../dashboard/corpus/report.ts';
import { settingFor } from '../../dashboard/page/corpus/bound.ts';
import { isFromOwnPage } from '../../dashboard/review/decision.ts';

const rowsOf = (keys) => keys.map((key) => ({ key: String(key), documents: 1, tokens: 10 }));
const labelled = (parts) => parts.map(({ label, documents }) => `${label}: ${documents}`);
const upTo = (length, make) => Array.from({ length }, (_, n) => make(n));

test('dates go by the finest period that fits, and what is older is one line', () => {
  expect(labelled(byPeriod(rowsOf(['2025-12-31', '2026-01-01'])))).toEqual(['2026-01-01: 1', '2025-12-31: 1']);
  expect(labelled(byPeriod(rowsOf(upTo(13, (n) => `2026-01-${10 + n}`))))).toEqual(['2026-01: 13']);
  expect(labelled(byPeriod(rowsOf(upTo(15, (n) => `${2000 + n}-01-01`)))).slice(-2)).toEqual(['2003: 1', 'Earlier: 3']);
  expect(byPeriod([])).toEqual([]);
});

test('lengths keep an empty class between two that have documents', () => {
  expect(labelled(byLength(rowsOf([50, 200])))).toEqual(['50 to 99: 1', '100 to 199: 0', '200 to 499: 1']);
  expect(byLength([])).toEqual([]);
});

test("a report's samples are cut to fit, by the bytes that they take in the file", () => {
  const samples = upTo(50, (id) => ({ id, text: '<𝄞'.repeat(1000) }));
  expect(fitted(samples, 1e6)).toEqual(samples);
  const cut = fitted(samples, 200_000);
  expect(cut.map(({ text }) => text)).toEqual(upTo(50, () => '<𝄞'.repeat(375)));
  expect(fitted(samples, 600)).toHaveLength(25);
});

test('the setting to copy keeps the model and its label, and reads back as it was', () => {
  const setting = { model: 'my models/edu: 2.bin', label: '1' };
  const { yaml, command } = settingFor({ job: '2026' }, { name: 'null', setting }, 7);
  expect(parse(yaml)).toEqual({ jobs: { 2026: { scores: { null: { ...setting, min: 0.07 } } } } });
  expect(command).toBe('weir recurate --job 2026');
});

test.each([
  ['a program', {}, true],
  ['the page, behind a proxy', { 'sec-fetch-site': 'same-origin', origin: 'https://weir.example' }, true],
  ['the page, on plain HTTP', { origin: 'http://localhost:7300' }, true],
  ['a form', { 'weir-review': undefined, 'sec-fetch-site': 'same-origin' }, false],
  ['another site', { 'sec-fetch-site': 'cross-site' }, false],
  ['another port', { 'sec-fetch-site': 'same-site' }, false],
  ['another port, on plain HTTP', { origin: 'http://localhost:8000' }, false],
  ['a sandboxed frame', { origin: 'null' }, false],
])('a decision from %s: %j is taken: %s', (_, headers, isTaken) =>
  expect(isFromOwnPage({ host: 'localhost:7300', 'weir-review': '1', ...headers })).toBe(isTaken),
);
