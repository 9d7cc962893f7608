import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readProxyList } from '../../egress/supply/proxy-list.ts';

const read = (text) => readProxyList(text, 'http', 0);
const routesOf = (text) => read(text).offers.map(({ route }) => route);
const PLAIN = { kind: 'http', host: '192.0.2.1', port: 8080 };
const LOGIN = { ...PLAIN, username: 'ann', password: 'pw' };

test.each([
  ['192.0.2.1:8080', PLAIN],
  [' "192.0.2.1：8080", ', PLAIN],
  ['192.0.2.1:8080 # fast', PLAIN],
  ['192.0.2.1 8080', PLAIN],
  ['192.0.2.1,8080.0', PLAIN],
  ['ann:pw@192.0.2.1:8080', LOGIN],
  ['192.0.2.1:8080:ann:pw', LOGIN],
  ['192.0.2.1:8080@ann:pw', LOGIN],
  ['ann:pw:192.0.2.1:8080', LOGIN],
  ['192.0.2.1;8080;ann;pw', LOGIN],
  ['Username,Password,Country,IP,Port\nann,pw,de,192.0.2.1,8080', LOGIN],
  ['[{"ip":"192.0.2.1","port":8080,"user":"ann","pass":"pw"}]', LOGIN],
  ['ip,port,type,Proxy Username,Proxy Password\n192.0.2.1,8080,socks5,ann,pw', { ...LOGIN, kind: 'socks5' }],
  ['HTTP://ann:pw@192.0.2.1:8080/', LOGIN],
  ['http://ann:p%40w@192.0.2.1:8080', { ...LOGIN, password: 'p@w' }],
  ['http://ann:12#x%@192.0.2.1:8080', { ...LOGIN, password: '12#x%' }],
  ['ann:p%40w@192.0.2.1:8080', { ...LOGIN, password: 'p%40w' }],
  ['https://ann:pw@Proxy.Example', { ...LOGIN, kind: 'https', host: 'proxy.example', port: 443 }],
  ['socks5h://[2001:db8::1]:1080', { kind: 'socks5', host: '[2001:db8::1]', port: 1080 }],
  ['local:2001:db8::1', { kind: 'local', host: '2001:db8::1' }],
])('%s', (line, route) => expect(routesOf(line)).toEqual([route]));

const password = fc.string({ unit: fc.constantFrom(...'aZ9:@#/?%&=+,;|"\'\\$![]'), minLength: 1, maxLength: 12 });

test('a password may hold any punctuation', () => {
  fc.assert(
    fc.property(password, (password) => {
      for (const line of [
        `ann:${password}@192.0.2.1:8080`,
        `192.0.2.1:8080:ann:${password}`,
        `http://ann:${encodeURIComponent(password)}@192.0.2.1:8080`,
      ])
        expect(routesOf(line)).toEqual([{ ...LOGIN, password }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a bad line is reported by its number with its password masked, and the rest load', () => {
  const { offers, problems } = read(
    [
      '# bought in May',
      '192.0.2.1:8080',
      'ann:s3cret@192.0.2.2:99999',
      '',
      'proxy.example:0:ann:s3cret',
      'socks4://ann:s3cret@192.0.2.3:1080',
      'ann:s3cret.word',
      '192.0.2.4',
      '192.0.2.5:8080',
    ].join('\r\n'),
  );
  expect(offers.map(({ route }) => route.host)).toEqual(['192.0.2.1', '192.0.2.5']);
  expect(problems.map(({ line, shown }) => [line, shown])).toEqual([
    [3, '***@192.0.2.2:***'],
    [5, 'proxy.example:***'],
    [6, '***@192.0.2.3:***'],
    [7, '***'],
    [8, '192.0.2.4'],
  ]);
  expect(problems[0].problem).toMatch(/port/);
  expect(JSON.stringify(problems)).not.toContain('s3cret');
});
