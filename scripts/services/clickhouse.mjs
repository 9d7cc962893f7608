import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { installSystemPackages } from '../system-packages.mjs';
import { cached, runQuietly } from './cache.mjs';
import { answersHttp, dataFolder, freePort, startServer } from './server.mjs';

const SOURCE = fileURLToPath(new URL('clickhouse.c', import.meta.url));
const LIBRARIES = fileURLToPath(new URL('../../node_modules/@chdb', import.meta.url));

// clickhouse-local serves HTTP for as long as its query runs.
const SERVE_FOREVER =
  'SYSTEM START LISTEN HTTP; SELECT sleepEachRow(1) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null';

function findLibrary() {
  const packages = existsSync(LIBRARIES) ? readdirSync(LIBRARIES) : [];
  const library = packages.map((name) => join(LIBRARIES, name, 'libchdb.so')).find(existsSync);
  if (!library) throw new Error('The library of chDB is missing. Run npm ci, on Linux with glibc or on macOS.');
  return library;
}

function buildLauncher() {
  const version = createHash('sha256').update(readFileSync(SOURCE)).digest('hex').slice(0, 8);
  const folder = cached(`clickhouse-${version}`, (draft) => {
    installSystemPackages(['cc', '/usr/include/stdio.h']);
    runQuietly('cc', [SOURCE, '-o', join(draft, 'clickhouse'), '-ldl']);
  });
  return join(folder, 'clickhouse');
}

/** `args` are added to those of clickhouse-local, such as `['--config-file', path]`. */
export async function startClickHouse({ args = [] } = {}) {
  const program = [buildLauncher(), findLibrary()];
  const port = await freePort();
  const address = `http://127.0.0.1:${port}`;
  const folder = dataFolder('clickhouse');
  const options = [`--path=${join(folder, 'data')}`, '--listen_host=127.0.0.1', `--http_port=${port}`];
  return startServer({
    name: 'ClickHouse',
    address,
    folder,
    command: [...program, ...options, `--query=${SERVE_FOREVER}`, ...args],
    isReady: () => answersHttp(`${address}/ping`),
  });
}
