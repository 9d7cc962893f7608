import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { startTestWeb } from '../../testweb/test-web.ts';
import { scratchFolder } from './scratch.ts';

const BIN = fileURLToPath(new URL('../../dist/cli/weir.js', import.meta.url));
const SERVERS = ['WEIR_KAFKA', 'WEIR_REDIS', 'WEIR_CLICKHOUSE'];

export const MODES = ['embedded', 'on the services'];
export const QUICKLY = ['--allow-net', '127.0.0.0/8', '--max-rate', '200', '--threads', '1'];

/** The variables for one of `MODES`, with a namespace of their own. */
export function envFor(mode) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('WEIR_')));
  if (mode === 'embedded') return env;
  for (const name of SERVERS) {
    if (!process.env[name]) throw new Error(`${name} is not set: run the tests with npm test`);
    env[name] = process.env[name];
  }
  return { ...env, WEIR_NAMESPACE: `test_${randomBytes(5).toString('hex')}`, WEIR_PARTITIONS: '3' };
}

export async function webOf(...sites) {
  const web = await startTestWeb({ sites });
  onTestFinished(() => web.close());
  return web.sites;
}

/** The built command line, in an empty folder. */
export function weirIn(mode, variables = {}) {
  const folder = scratchFolder();
  const env = { ...envFor(mode), ...variables };

  function startUnder(launcher, ...args) {
    const [program, ...rest] = [...launcher, process.execPath, BIN, ...args];
    const child = spawn(program, rest, { cwd: folder, env });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => Object.assign(output, { [name]: output[name] + text }));
    const ended = once(child, 'close').then(([code, signal]) => ({ status: code ?? signal, ...output }));
    onTestFinished(() => child.kill('SIGKILL') && ended);
    return { child, output, ended };
  }

  const start = (...args) => startUnder([], ...args);
  const run = (...args) => start(...args).ended;
  const jsonLines = (text) =>
    text
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  return {
    folder,
    env,
    start,
    startUnder,
    run,
    /** Through the library, since tests poll with it, and a process for each question would cost a second. */
    async sql(sql) {
      const { query } = await import('../../dist/index.js');
      return query(sql, { data: join(folder, 'weir-data'), env, config: '/dev/null' });
    },
    read: (file) => jsonLines(readFileSync(join(folder, file), 'utf8')),
  };
}

export const urlsOf = (rows) => rows.map(({ url }) => url).sort();

export const pageHitsOf = ({ hits }) =>
  hits.filter(({ path }) => !/robots\.txt|well-known|^\/(?:sitemap\.xml|llms\.txt)$/.test(path));
