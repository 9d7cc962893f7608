import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blockPageOf } from '../../web/http/block-pages.ts';
import { bytesOf, SEEDED, soup } from './arbitraries.ts';

const page = (title, body) => `<html><head><title>${title}</title><style>p{}</style></head><body>${body}</body></html>`;
const prose = (sentences) => `<p>${'The river rose by a metre overnight. '.repeat(sentences)}</p>`;
const nameOf = (body, status = 200, headers = {}) =>
  blockPageOf({ status, headers: { 'content-type': 'text/html', ...headers }, body: Buffer.from(body), wireBytes: 0 });

test.each([
  ['cloudflare', page('Just a moment...', `<script>window._cf_chl_opt={};${' '.repeat(40_000)}</script>`)],
  ['akamai', page('Access Denied', 'Reference&#32;&#35;18&#46;2d35')],
  ['datadome', page('site.test', '<script src="https://ct.captcha-delivery.com/c.js"></script>')],
  ['perimeterx', page('', '<div id="px-captcha"></div>')],
  ['imperva', page('', '<iframe>Request unsuccessful. Incapsula incident ID: 1-2</iframe>')],
  ['aws-waf', page('', '<script>window.gokuProps = {}</script>')],
  ['fastly', page('Client Challenge', '<link href="/_fs-ch-1T1wmsGa/assets/styles.css">')],
  ['cloudfront', page('ERROR', '<H2>The request could not be satisfied.</H2><HR>Request blocked.')],
  ['azure-waf', page('Azure WAF', '<script src="/.azwaf/jsc/challenge.1.js"></script>')],
  ['bunny', page('', '<script src="/.bunny-shield/assets/shield-challenge.js"></script>')],
  ['siteground', '<meta http-equiv="refresh" content="0;/.well-known/sgcaptcha/?r=%2F">'],
  ['imperva', '<meta name="robots" content="noindex"><script src="/_Incapsula_Resource?SWJIYLWA=1"></script>'],
  ['captcha', page('Pardon Our Interruption', `Your browser made us think you were a bot.${prose(20)}`)],
  ['captcha', page('Making sure you&#39;re not a bot!', 'Loading...')],
  ['captcha', page('One moment, please', `Turn on cookies and reload.${prose(20)}`)],
  ['captcha', page('Robot Check', 'Type the characters.')],
  ['captcha', page('Shop', '<p>Please verify\n that you are <b>human</b>.</p>')],
  ['captcha', page('Search', 'We have seen unusual traffic from your network.')],
  ['captcha', page('Shop', '<p>One more step.</p><div class="g-recaptcha"></div>')],
  ['captcha', page('Security check | Shop', `Solve the CAPTCHA to continue.${prose(20)}`)],
  ['captcha', page('百度安全验证', '')],
  ['captcha', Buffer.from(page('', '\xc7\xeb\xcd\xea\xb3\xc9\xb0\xb2\xc8\xab\xd1\xe9\xd6\xa4'), 'latin1')],
  ['too-many-requests', 'Too many requests'],
  ['too-many-requests', page('提示', '您的访问过于频繁，请稍后再试')],
  ['access-denied', page('Shop', 'Your IP address has been blocked.')],
])('a wall is named %s (case %#), whatever its status', (name, body) => {
  expect([200, 403, 503].map((status) => nameOf(body, status))).toEqual([name, name, name]);
});

test('a header can announce a wall', () => {
  expect(nameOf('', 403, { 'cf-mitigated': 'challenge' })).toBe('cloudflare');
  expect(nameOf('', 202, { 'x-amzn-waf-action': 'challenge' })).toBe('aws-waf');
});

test.each(
  Object.entries({
    'an article about walls': page(
      'Are you a robot?',
      `Sites ask you to verify you are human. _cf_chl_opt${prose(60)}`,
    ),
    'a note that mentions one': page('Notes', `They said "verify you are human".${prose(20)}`),
    'a glossary entry': page('CAPTCHA - Glossary', prose(20)),
    'a comment form': page('Post', 'Hello.<textarea></textarea>Prove you are human<div class="g-recaptcha"></div>'),
    'a login form': page('Sign in', '<input type="password"><div class="g-recaptcha"></div>'),
    'a protected app': page(
      'App',
      '<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js">"Too many requests"</script>',
    ),
    'a guide to an error': page('Too Many Requests - how to fix it', 'Too many requests, please try again later.'),
    'a page that quotes an error': page(
      'Too many requests',
      `<h1>Too many requests</h1>It says "Too many requests, try later".${prose(20)}`,
    ),
    'a page that says when an error comes': page(
      'Rate limit exceeded',
      `This comes if you have sent too many requests.${prose(20)}`,
    ),
    'a code sample': page('Notes', 'Look for <code>_cf_chl_opt</code> or <code>verify you are human</code>.'),
    'a page behind Imperva': page('Shop', 'Open today.<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>'),
    'an app that needs scripts': page('App', '<noscript>Please enable JavaScript.</noscript>'),
    'an empty page': '',
  }),
)('%s is no wall', (_, body) => expect(nameOf(body)).toBeUndefined());

test('plain errors and other types are left to their status', () => {
  expect(nameOf(page('403 Forbidden', 'Forbidden'), 403)).toBeUndefined();
  expect(nameOf('The request could not be satisfied. The origin is down.', 502)).toBeUndefined();
  expect(nameOf('Too many requests', 429)).toBeUndefined();
  expect(nameOf('Too many requests', 200, { 'content-type': 'application/pdf' })).toBeUndefined();
});

test('no body throws, and none is a wall without cause', () => {
  const html = soup('<', '>', '<script', '</script', '<title>', '<style>', '<a ', '<constructor>', ' ', '中');
  fc.assert(
    fc.property(bytesOf(html), fc.constantFrom(200, 403), (body, status) => nameOf(body, status) === undefined),
    SEEDED,
  );
});
