import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { describe, expect, test } from 'vitest';
import { PROSE, read, TRADITIONAL_CHINESE } from './pages.ts';

const MULTIBYTE = /^(gb|big5|shift|euc|iso-2022)/;
const encode = (text: string, charset: string) =>
  Buffer.from((MULTIBYTE.test(charset) ? createMultibyteEncoder(charset) : createSinglebyteEncoder(charset))(text));
const page = (text: string, head = '') => `<html><head>${head}</head><body><p>${text}</p></body></html>`;

const SAMPLES = [
  ['gbk', PROSE.zh],
  ['big5', TRADITIONAL_CHINESE],
  ['shift_jis', PROSE.ja],
  ['euc-jp', PROSE.ja],
  ['iso-2022-jp', PROSE.ja],
  ['euc-kr', PROSE.ko],
  ['windows-1251', PROSE.ru],
  ['koi8-r', PROSE.ru],
  ['iso-8859-5', PROSE.ru],
  ['ibm866', PROSE.ru],
  ['iso-8859-7', PROSE.el],
  ['windows-1255', PROSE.he],
  ['windows-1256', PROSE.ar],
  ['windows-874', PROSE.th],
  ['windows-1252', PROSE.de],
  ['windows-1252', PROSE.fr],
  ['iso-8859-2', PROSE.pl],
  ['windows-1250', PROSE.pl],
  ['windows-1254', PROSE.tr],
] as const;

describe.each(SAMPLES)('a page in %s', (charset, text) => {
  const bytes = (head?: string) => encode(page(text, head), charset);

  test('labelled in the header', async () => {
    expect(await read(bytes(), `text/html; charset="${charset.toUpperCase()}"`)).toMatchObject({ charset, text });
  });
  test.each(['text/html', 'text/html; charset=iso-8859-1', 'text/html; charset=utf-8'])(
    'labelled in a meta tag, sent as %s',
    async (type) => {
      expect(await read(bytes(`<meta charset=${charset}>`), type)).toMatchObject({ charset, text });
    },
  );
  test.each(['', 'text/html; charset=utf-8', 'text/html; charset=no-such'])(
    'unlabelled, sent as "%s"',
    async (type) => {
      expect((await read(bytes(), type)).text).toBe(text);
    },
  );
});

test.each([
  ['gbk', 'iso-8859-1', PROSE.zh],
  ['gbk', 'big5', PROSE.zh],
  ['big5', 'gb2312', TRADITIONAL_CHINESE],
  ['shift_jis', 'euc-jp', PROSE.ja],
  ['euc-jp', 'shift_jis', PROSE.ja],
  ['euc-jp', 'gbk', PROSE.ja],
  ['euc-kr', 'gbk', PROSE.ko],
  ['windows-1251', 'iso-8859-1', PROSE.ru],
  ['windows-1251', 'koi8-r', PROSE.ru],
  ['koi8-r', 'windows-1251', PROSE.ru],
  ['windows-1252', 'utf-16', PROSE.fr],
  ['windows-1252', 'shift_jis', PROSE.fr],
])('%s wrongly labelled %s', async (charset, label, text) => {
  expect((await read(encode(page(text), charset), `text/html; charset=${label}`)).text).toBe(text);
});

test('UTF-8 beats any label, even with a damaged byte in it', async () => {
  expect((await read(page(PROSE.ru), 'text/html; charset=windows-1251')).text).toBe(PROSE.ru);
  const damaged = Buffer.concat([Buffer.from(`<p>${PROSE.zh}`), Buffer.from([0xe4])]);
  expect(await read(damaged, 'text/html; charset=gbk')).toMatchObject({ charset: 'utf-8', text: `${PROSE.zh}\ufffd` });
});

test.each(['\ufeff', ''])('UTF-16 in both byte orders, after "%s"', async (mark) => {
  const little = Buffer.from(mark + page(PROSE.ja), 'utf16le');
  expect(await read(little)).toMatchObject({ charset: 'utf-16le', text: PROSE.ja });
  expect(await read(little.swap16())).toMatchObject({ charset: 'utf-16be', text: PROSE.ja });
});

test('labels mean what browsers take them for', async () => {
  expect((await read(encode(page('“né” €9'), 'windows-1252'), 'text/html; charset=latin1')).text).toBe('“né” €9');
  expect((await read(encode(page(`${PROSE.zh}𠮷`), 'gb18030'), 'text/html; charset=gb2312')).text).toBe(
    `${PROSE.zh}𠮷`,
  );
  expect((await read(encode(page('똠방각하'), 'euc-kr'), 'text/html; charset=ks_c_5601-1987')).text).toBe('똠방각하');
});

test('an ASCII page keeps its label for the queries in its links, unless that is in a comment', async () => {
  expect((await read(page('plain', '<!-- <meta charset=big5> --><meta charset=gbk>'))).charset).toBe('gbk');
});
