import { expect, test } from 'vitest';
import { freePort } from '../../scripts/services/server.mjs';
import { webOf, weirIn } from '../support/weir.ts';

const oneLine = (cause) => expect.stringMatching(new RegExp(`^error: [^\\n]*${cause}[^\\n]*\\n$`));

test.each([
  [['crawl', '--max-rat', '2'], 'unknown option'],
  [['crawl', 'seeds.txt'], 'seeds.txt'],
  [['crawl', '--max-rate', 'fast'], 'maxRate: expected a number above 0'],
  [['crawl', '--config', 'nowhere.yaml'], 'nowhere.yaml'],
  [['crawl', '--out', 'corpus.doc'], 'cannot tell the format'],
  [['crawl'], 'give it a seed'],
  [['run', 'fetch'], 'unknown stage'],
  [['crawl', 'http://127.0.0.1:9/', '--pool', 'eu'], 'goes only through proxies'],
])('weir %j is bad usage', async (args, cause) => {
  expect(await weirIn('embedded').run(...args)).toEqual({ status: 2, stdout: '', stderr: oneLine(cause) });
});

test.each([
  ['WEIR_KAFKA', '', 'Kafka'],
  ['WEIR_REDIS', 'redis://:hunter2@', 'Redis'],
  ['WEIR_CLICKHOUSE', 'http://weir:hunter2@', 'ClickHouse'],
])('an unreachable %s gives one line, with no password', async (variable, start, name) => {
  const result = await weirIn('on the services', { [variable]: `${start}127.0.0.1:${await freePort()}` }).run('run');
  expect(result).toEqual({ status: 1, stdout: '', stderr: oneLine(name) });
  expect(result.stderr).not.toContain('hunter2');
});

test('a loopback seed is refused without --allow-net, and is fetched when run again with it', async () => {
  const [site] = await webOf({ pages: 1 });
  const weir = weirIn('embedded');
  expect(await weir.run('crawl', site.home)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/no seed could be fetched.*--allow-net/),
  });
  expect(site.hits).toEqual([]);
  expect(await weir.run('crawl', site.home, '--allow-net', '127.0.0.0/8')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('1 document '),
  });
});
