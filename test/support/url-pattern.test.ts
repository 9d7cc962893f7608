import fc from 'fast-check';
import { expect, it } from 'vitest';
import { UsageError } from '../../support/errors.ts';
import { compilePattern } from '../../support/url-pattern.ts';

it.each([
  ['/private/', '/a/private/b', '/privateer'],
  ['?page=', '/list?page=2', '/homepage=2'],
  ['.pdf', '/a.pdf', '/a-pdf'],
  ['/新闻/', '/%E6%96%B0%E9%97%BB/1', '/news/1'],
  ['/wiki/Mercury_(planet)', '/wiki/Mercury_(planet)', '/wiki/Mercury'],
  ['text:/c++/', '/c++/intro', '/c/intro'],
  ['*/blog/*', '/en/blog/2020/a', '/blogs/a'],
  ['**/docs/**', '/v1/docs', '/docs-old/a'],
  ['/blog/*', '/blog/a/b', '/a'],
  ['*.pdf', '/a.pdf?download=1', '/a.pdf.html'],
  ['**/*.{jpg,png}', '/a/b.png', '/a/b.gif'],
  ['https://*.test/a/**/b', '/a/b', '/a/bc'],
  ['http?(s)://a.test/x/**', '/x/y', '/y/x'],
  ['http{s,}://a.test/x/*', '/x/y', '/y/x'],
  ['*/item/[0-9]*', '/item/12', '/item/new'],
  ['*/page-?.html', '/page-1.html', '/page-12.html'],
  ['*?sort=*', '/a?sort=up', '/a/resort'],
  ['\\.pdf$', '/a.pdf', '/a.pdf/b'],
  ['/blog/.*', '/blog/a', '/blogs'],
  ['/(tag|author)/', '/author/a', '/authors/a'],
  ['/item/[0-9]{2,3}', '/item/12', '/item/1'],
  ['/page/[0-9]*/x', '/page/12/x', '/page/1a/x'],
  ['/tags?/', '/tag/a', '/tagged/a'],
  ['^/blog', '/blog/a', '/en/blog/a'],
  ['^https?://a\\.test/x', '/x', '/y?https://a.test/x'],
  ['(?i)\\.PDF$', '/a.pdf', '/a.ps'],
  ['re:/a.c', '/abc', '/ac'],
])('%s matches %s but not %s', (pattern, hit, miss) => {
  const matches = compilePattern(pattern);
  expect([matches(`https://a.test${hit}`), matches(`https://a.test${miss}`)]).toEqual([true, false]);
});

it.each(['', 're:', '/a(b', '/c++/', '*\\.pdf'])('refuses %j', (pattern) => {
  expect(() => compilePattern(pattern)).toThrow(UsageError);
});

it('compiles any text or refuses it as bad usage', () => {
  const patterns = fc.string({ unit: fc.constantFrom(...'*?.{},()[]|\\^$+/a!-') });
  fc.assert(
    fc.property(patterns, (pattern) => {
      try {
        return typeof compilePattern(pattern)('https://a.test/%e4%') === 'boolean';
      } catch (error) {
        return error instanceof UsageError;
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});
