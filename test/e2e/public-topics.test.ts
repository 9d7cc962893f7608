import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { until } from '../../support/wait.ts';
import { QUICKLY, urlsOf, webOf, weirIn } from '../support/weir.ts';

test('seeds from kcat come back as documents that kcat reads, and bad records do not stop the rest', async () => {
  const [one, two] = await webOf({ pages: 3 }, { pages: 2 });
  const weir = weirIn('on the services');
  const topic = (name) => ['-b', weir.env.WEIR_KAFKA, '-t', `${weir.env.WEIR_NAMESPACE}.${name}`];
  const worker = weir.start('run', ...QUICKLY);
  await until(() => worker.output.stderr.includes('is running'), 50);

  const records = [
    '{"url": ',
    'ftp://files.test/',
    '\0\0',
    one.home,
    JSON.stringify({ url: two.home, job: 'shop', metadata: { lot: 7 } }),
  ];
  execFileSync('kcat', ['-P', '-z', 'snappy', ...topic('seeds')], { input: records.join('\n') });
  const { stdout } = await promisify(execFile)('kcat', ['-C', '-q', '-c', '5', ...topic('corpus')]);
  const documents = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(urlsOf(documents)).toEqual([...one.pageUrls, ...two.pageUrls].sort());
  expect(documents.find(({ url }) => url === two.pageUrls[1])).toMatchObject({ job: 'shop', metadata: { lot: '7' } });

  await weir.run('status', '--wait');
  expect(urlsOf(await weir.sql('SELECT url FROM corpus'))).toEqual(urlsOf(documents));
  const letters = await weir.sql('SELECT reason FROM dead_letters ORDER BY reason');
  expect(letters.map(({ reason }) => reason)).toEqual(['bad-seed', 'malformed-record', 'malformed-record']);
  expect(worker.output.stderr.match(/dead letter/g)).toHaveLength(3);
});
