import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { article, dashboardOf, eventually, serving } from '../support/watching.ts';
import { MODES, QUICKLY, webOf, weirIn } from '../support/weir.ts';

async function weirWithWebhook(mode, settings) {
  const calls = [];
  let isFirst = true;
  async function hook(request, response) {
    const body = await json(request);
    if (!isFirst) calls.push(body);
    response.writeHead(isFirst ? 500 : 204).end();
    isFirst = false;
  }
  const [receiver] = await webOf({ routes: { '/secret-path': hook } });
  const weir = weirIn(mode);
  const alerts = { webhook: `${receiver.origin}/secret-path`, every: '300ms', ...settings };
  writeFileSync(join(weir.folder, 'weir.yaml'), JSON.stringify({ alerts, control: { startRate: 100 } }));
  return { weir, calls };
}

test.each(MODES)(
  'a site that starts serving empty pages with status 200 raises an alert, %s',
  { timeout: 240_000 },
  async (mode) => {
    const { weir, calls } = await weirWithWebhook(mode);
    let isEmpty = false;
    let served = 0;
    const page = (request, response) =>
      serving(isEmpty ? '<html><body></body></html>' : article(served++))(request, response);
    const [site] = await webOf({ routes: { '/page': page } });
    const seed = (batch) =>
      weir.run(
        'seed',
        '--filter',
        'none',
        ...Array.from({ length: 40 }, (_, at) => `${site.origin}/page?${batch}=${at}`),
      );
    const worker = weir.start('run', ...QUICKLY, '--dashboard', '0', '--log-format', 'json');
    const url = await dashboardOf(worker);
    const figure = async (name) => (await fetch(`${url}api/${name}`)).json();

    await seed('good');
    await eventually(async () => (await figure('funnel')).verdicts).toMatchObject([{ verdict: 'kept', urls: 40 }]);
    expect((await figure('fleet')).alerts).toEqual([]);

    isEmpty = true;
    await seed('empty');
    const alert = { name: 'kept-collapsed', subject: `default/${site.host}` };
    await eventually(() => calls).toMatchObject([{ ...alert, state: 'firing' }]);
    await eventually(async () => (await figure('health')).level).toBe('trouble');
    expect((await figure('fleet')).alerts).toMatchObject([{ ...alert, ended_at: null }]);
    expect(await (await fetch(`${url}metrics`)).text()).toContain('weir_fleet_alerts{name="kept-collapsed"} 1');

    isEmpty = false;
    await seed('mended');
    await eventually(() => calls.map(({ state }) => state)).toEqual(['firing', 'ended']);
    const logged = worker.output.stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(logged.filter((line) => line.alert)).toMatchObject([
      { level: 'warn', alert: alert.name },
      { state: 'ended' },
    ]);
    expect(worker.output.stderr).not.toContain('secret-path');
  },
);

test('a fleet with no parse stage hears of the stall once, whichever workers run', { timeout: 240_000 }, async () => {
  const { weir, calls } = await weirWithWebhook('on the services', { stallTime: '1s' });
  const [site] = await webOf({});
  await weir.run('init');
  const workers = [['ingest', 'crawl'], ['sink']].map((stages) => weir.start('run', ...stages, ...QUICKLY));
  await eventually(() => workers.every(({ output }) => output.stderr.includes('is running'))).toBe(true);
  await weir.run('seed', site.home);
  const states = () => calls.filter(({ subject }) => subject === 'parse').map(({ name, state }) => `${name} ${state}`);
  await eventually(states).toEqual(['stage-stalled firing']);
  weir.start('run', 'parse', ...QUICKLY);
  await eventually(states).toEqual(['stage-stalled firing', 'stage-stalled ended']);
});
