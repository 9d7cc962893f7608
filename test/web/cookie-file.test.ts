import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isSignOutLink } from '../../urls/account-links.ts';
import { readCookieFile } from '../../web/http/cookie-file.ts';
import { scratchFolder } from '../support/scratch.ts';

const FILE = `# Netscape HTTP Cookie File

#HttpOnly_.a.test\tTRUE\t/\tTRUE\t1900000000\tid\thush hush
b.test:8080\tFALSE\t/wiki\tFALSE\t0\tempty\t
`;

function read(content) {
  const path = join(scratchFolder(), 'cookies.txt');
  writeFileSync(path, content);
  return readCookieFile(path);
}

test.each([
  ['as curl saves it', FILE],
  ['in UTF-16 with CRLF', Buffer.from(`\ufeff${FILE.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['with spaces for tabs', FILE.replaceAll('\t', '    ')],
  ["with no expiry for a session's cookie, as Python saves it", FILE.replace('\t0\t', '\t\t')],
])('a cookie file is read %s', (_, content) => {
  expect(read(content).map(Object.values)).toEqual([
    ['a.test', true, '/', true, 1.9e12, 'id', 'hush hush'],
    ['b.test', false, '/wiki', false, Infinity, 'empty', ''],
  ]);
});

test.each([
  ['[{ "name": "id", "value": "hush" }]', 'is JSON'],
  ['# A comment\nid=hush; other=1', 'line 2: expected'],
  ['a.test\tTRUE\t/\tTRUE\t1 900 000 000\tid\thush', 'line 1: expected'],
  ['# Netscape HTTP Cookie File', 'has no cookies'],
])('%j is refused, and not quoted', (content, cause) => {
  expect(() => read(content)).toThrow(new RegExp(`^(?!.*hush).*${cause}`));
});

test.each([
  ['/wp-login.php?action=logout&_wpnonce=1', '', true],
  ['/index.php?title=Special:UserLogout', '', true],
  ['/users/sign_out', '', true],
  ['/x', ' Abmelden ', true],
  ['/blog/how-logout-works', 'How logout works', false],
  ['http://logout.test/', 'A site', false],
])('the link to %s, with the text %j, signs out: %s', (href, anchor, signsOut) => {
  expect(isSignOutLink({ href, anchor })).toBe(signsOut);
});
