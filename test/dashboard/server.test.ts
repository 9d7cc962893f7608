import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { checkExposure, isAuthorized, isKnownHost } from '../../dashboard/access.ts';
import { backendCheck } from '../../dashboard/readiness.ts';
import { startTestProxy } from '../../testweb/proxy.ts';
import { scratchFolder } from '../support/scratch.ts';
import { dashboardOf, eventually } from '../support/watching.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';

const token = 'a-token-for-this-test';
const RULES = resolve('deploy/alert-rules.yml');
const queries = JSON.parse(readFileSync('deploy/grafana-dashboard.json', 'utf8')).panels.flatMap(({ targets }) =>
  targets.map(({ expr }) => expr.replaceAll('$__rate_interval', '1m')),
);

function promtool(args, input) {
  const { status, stdout, stderr, error } = spawnSync('promtool', args, { input, encoding: 'utf8' });
  expect(status, error?.message ?? stdout + stderr).toBe(0);
}

const get = (url, options = {}) =>
  new Promise((resolve, reject) => {
    const answered = async (response) => resolve({ status: response.statusCode, body: await text(response) });
    request(url, options, answered).on('error', reject).end();
  });

describe('access', () => {
  test.each(['0.0.0.0', '::', '192.0.2.1', 'crawler.example'])('%s needs a long token', (host) => {
    expect(() => checkExposure(host, { token: 'short' })).toThrow(/needs a token/);
    expect(() => checkExposure(host, { token })).not.toThrow();
  });

  test.each([
    ['localhost:7300', '127.0.0.1', true],
    ['[::1]:7300', '127.0.0.1', true],
    ['Weir.Example', '127.0.0.1', true],
    ['192.0.2.1:7300', '0.0.0.0', true],
    ['192.0.2.1:7300', '127.0.0.1', false],
    ['localhost.other.example', '127.0.0.1', false],
    ['127.0.0.1.other.example', '0.0.0.0', false],
    [undefined, '0.0.0.0', false],
  ])('Host %s at %s: %s', (header, boundTo, known) =>
    expect(isKnownHost(header, boundTo, { names: ['weir.example'] })).toBe(known),
  );

  test('the token is taken as a bearer or as a password', () => {
    const headers = [
      `Bearer ${token}`,
      `Basic ${btoa(`anyone:${token}`)}`,
      `Bearer ${token}x`,
      `Basic ${btoa(`${token}:`)}`,
      undefined,
    ];
    expect(headers.map((authorization) => isAuthorized({ authorization }, { token }))).toEqual([
      true,
      true,
      false,
      false,
      false,
    ]);
  });
});

test('a back end that stays silent is told apart, and is asked only once', async () => {
  let asked = 0;
  const check = backendCheck({
    records: { bus: { position: async () => ({}) } },
    frontier: { counters: () => new Promise(() => asked++) },
    warehouse: { select: () => Promise.reject(new Error('refused')) },
  });
  expect(await Promise.all([check(), check()])).toEqual(
    Array(2).fill({ bus: true, frontier: false, warehouse: false }),
  );
  expect(asked).toBe(1);
});

test("a worker's server guards itself, and exports every metric that deploy/ uses", { timeout: 240_000 }, async () => {
  const sites = await webOf({ pages: 5, routes: { '/broken': (_, response) => response.writeHead(500).end() } });
  const proxy = await startTestProxy({ sites });
  const weir = weirIn('embedded', { WEIR_DASHBOARD_TOKEN: token });
  writeFileSync(join(weir.folder, 'proxies.txt'), proxy.url);
  await weir.run('seed', sites[0].home, `${sites[0].origin}/broken`, '--retries', '0');
  const url = await dashboardOf(weir.start('run', ...QUICKLY, '--dashboard', '0', '--proxies', 'proxies.txt'));
  const headers = { authorization: `Bearer ${token}` };
  const statusOf = async (path, options) => (await get(url + path, options)).status;

  await eventually(() => statusOf('readyz')).toBe(200);
  expect(await Promise.all(['healthz', '', 'metrics', 'api/fleet'].map((path) => statusOf(path)))).toEqual([
    200, 401, 401, 401,
  ]);
  expect(await statusOf('', { headers: { ...headers, host: 'other.example' } })).toBe(403);
  expect(await statusOf('api/fleet', { headers, method: 'POST' })).toBe(405);
  expect(await statusOf('api/hosts?sort=host', { headers })).toBe(400);
  expect(await statusOf('api/constructor', { headers })).toBe(404);
  const search = `search=${encodeURIComponent("o'clock \\")}`;
  expect(JSON.parse((await get(`${url}api/pages?${search}`, { headers })).body).rows).toEqual([]);

  const used = new Set([readFileSync(RULES, 'utf8'), ...queries].join(' ').match(/\bweir_\w+/g));
  expect(used.size).toBeGreaterThan(10);
  let metrics;
  await eventually(async () => {
    ({ body: metrics } = await get(`${url}metrics`, { headers }));
    return [...used].filter((name) => !new RegExp(`^${name}[ {]`, 'm').test(metrics));
  }).toEqual([]);
  await proxy.close();
  promtool(['check', 'metrics'], metrics);
  expect(metrics.split('\n').filter((line) => !/^(#|weir_|$)/.test(line) || line.includes('127.'))).toEqual([]);
});

test('the dashboard does not start on a public address without a token', async () => {
  const { status, stderr } = await weirIn('embedded').run('run', '--dashboard', '0.0.0.0:0', '--time-limit', '1s');
  expect([status, stderr]).toEqual([2, expect.stringContaining('WEIR_DASHBOARD_TOKEN')]);
});

test("promtool accepts the rules and Grafana's queries, and each rule fires on its failure only", () => {
  const folder = scratchFolder();
  const file = (name, content) => {
    writeFileSync(join(folder, name), JSON.stringify(content));
    return join(folder, name);
  };
  const rules = queries.map((expr, index) => ({ record: `panel:${index}`, expr }));
  promtool(['check', 'rules', RULES, file('panels.yml', { groups: [{ name: 'panels', rules }] })]);

  // Each is healthy for two hours, and then fails.
  const input_series = Object.entries({
    weir_requests_total: '0+100x150',
    weir_request_failures_total: '0+1x120 150+30x30',
    'weir_fleet_pool_addresses{tier="hot"}': '9x120 1x30',
    'weir_fleet_pool_addresses{tier="cold"}': '1x120 9x30',
    weir_fleet_breakers: '0x120 2x30',
    weir_fleet_lag_records: '5x150',
    weir_fleet_finished_records: '0+10x120 1200x30',
    weir_documents_total: '0+90x120 10800x30',
    'weir_verdicts_total{class="dropped"}': '0+100x150',
    'weir_fleet_alerts{name="kept-collapsed"}': '0x120 1x30',
    'weir_fleet_workers{stage="crawl"}': '1x120 0x30',
    'weir_fleet_backlog_urls{state="queued"}': '7x150',
    weir_backend_up: '1x120 0x30',
  }).map(([series, values]) => ({ series, values }));
  const expr = 'count(count by (alertname) (ALERTS{alertstate="firing"})) or vector(0)';
  const firing = (eval_time, value) => ({ expr, eval_time, exp_samples: [{ labels: '{}', value }] });
  const promql_expr_test = [firing('119m', 0), firing('149m', readFileSync(RULES, 'utf8').match(/- alert:/g).length)];
  promtool([
    'test',
    'rules',
    file('test.yml', { rule_files: [RULES], tests: [{ interval: '1m', input_series, promql_expr_test }] }),
  ]);
});
