import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { microsocks, PASSWORD, tinyproxy } from '../support/real-proxies.ts';
import { scratchFolder } from '../support/scratch.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';
import { certificate, serve } from '../web/servers.ts';
import { peakOpen } from './virtual-pool.ts';

const EXITS = ['127.0.0.7', '127.0.0.8', '127.0.0.9'];

test('a list with tinyproxy, microsocks, a local address and a bad line carries HTTP and HTTPS', async () => {
  const tls = certificate();
  const authority = join(scratchFolder(), 'ca.pem');
  writeFileSync(authority, tls.cert);
  const weir = weirIn('embedded', { NODE_EXTRA_CA_CERTS: authority });
  const sites = await webOf({ pages: 60 }, { pages: 60, tls, address: '127.0.0.1' });
  const lines = [
    `127.0.0.1:${await tinyproxy(EXITS[0])}:weir:${PASSWORD}`,
    `weir:${PASSWORD}@127.0.0.1:70000`,
    `socks5://weir:${PASSWORD}@127.0.0.1:${await microsocks(EXITS[1])}`,
    `local:${EXITS[2]}`,
  ];
  writeFileSync(join(weir.folder, 'proxies.txt'), lines.join('\n'));

  const homes = sites.map(({ home }) => home);
  const { status, stderr } = await weir.run(
    'crawl',
    ...homes,
    ...QUICKLY,
    '--proxies',
    'proxies.txt',
    '--out',
    'out.jsonl',
  );
  expect(status, stderr).toBe(0);
  expect(stderr).toContain('proxies.txt, line 2: skipped ***@127.0.0.1:***');
  expect(weir.read('out.jsonl')).toHaveLength(120);
  for (const { hits } of sites) expect(new Set(hits.map(({ from }) => from))).toEqual(new Set(EXITS));

  const { stdout } = await weir.run('pool');
  expect(stdout).toMatch(/^socks5:\/\/127\.0\.0\.1:\d+ +default +(hot|warm) +\d+ .*requests failed/m);
  const scores = await weir.sql('SELECT * FROM ip_scores');
  expect(new Set(scores.filter(({ requests }) => requests > 0).map(({ address }) => address)).size).toBe(3);
  expect(stderr + stdout + JSON.stringify(scores)).not.toContain(PASSWORD);
});

test('a job that was seeded with proxies waits on a worker that has none', async () => {
  const weir = weirIn('embedded');
  const [site] = await webOf({});
  await weir.run('seed', site.home, ...QUICKLY, '--proxies', 'local:127.0.0.9');
  const { output } = weir.start('run', ...QUICKLY);
  await vi.waitFor(() => expect(output.stderr).toContain('Job default waits: it needs a proxy pool'), 60_000);
  expect(site.hits).toEqual([]);
});

test("two workers share one purchase, and keep to the address's quota together", async () => {
  const weir = weirIn('on the services');
  const port = await tinyproxy(EXITS[0]);
  let calls = 0;
  const provider = await serve((_, response) => response.end(`weir:${PASSWORD}@127.0.0.1:${port}`, () => calls++));
  const settings = {
    proxies: `${provider.origin}/?key=secret`,
    egress: { maxConnections: 3, warmShare: 1, minAddresses: 1, headroom: 0 },
  };
  writeFileSync(join(weir.folder, 'weir.yaml'), JSON.stringify(settings));
  const sites = await webOf(...Array.from({ length: 12 }, () => ({ pages: 5, delayMs: 100 })));

  const workers = [weir.start('run', ...QUICKLY), weir.start('run', ...QUICKLY)];
  const holders = async () =>
    JSON.parse((await weir.run('status', '--json')).stdout).workers.filter(({ partitions }) => partitions.length > 0);
  await vi.waitFor(async () => expect(await holders()).toHaveLength(2), { timeout: 80_000, interval: 500 });
  await weir.run('seed', ...sites.map(({ home }) => home), ...QUICKLY);
  await weir.run('status', '--wait');

  const hits = sites.flatMap((site) => site.hits);
  expect(await weir.sql('SELECT toUInt32(count()) AS pages FROM corpus')).toEqual([{ pages: 60 }]);
  expect(await weir.sql('SELECT DISTINCT worker FROM fetches')).toHaveLength(2);
  expect(new Set(hits.map(({ from }) => from))).toEqual(new Set([EXITS[0]]));
  expect(peakOpen(hits)).toBe(3);
  expect(calls).toBe(1);
  expect(workers.map(({ output }) => output.stderr).join()).not.toMatch(RegExp(`${PASSWORD}|secret`));
}, 180_000);
