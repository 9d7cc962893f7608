import { createWriteStream } from 'node:fs';
import { Agent } from 'node:https';
import { unescape as percentDecode } from 'node:querystring';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { ClickHouseError, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import { maskUrl } from '../server-url.ts';
import { readTlsFiles, TLS_PARAMETERS } from '../tls-files.ts';
import { type Engine, QueryError, quoteName, type Statement, UnreachableError } from './engine.ts';

const PING_TIMEOUT_MS = 5_000;
const INSERT_TIMEOUT_MS = 60_000;
/** The server is silent until a query has ended, and an export can take hours. */
const QUERY_TIMEOUT_MS = 24 * 3_600_000;
/** Once the output has begun, a failure could only be written into it. */
const ERRORS_BEFORE_OUTPUT = { wait_end_of_query: 1, http_write_exception_in_output_format: 0 } as const;

/** Failures of the file that takes a query's output, which are not the server's. */
const FILE_FAILURE = /^(ENOSPC|EDQUOT|EFBIG|EIO)\b/;

/** Reads `http[s]://[user:password@]host:port`. */
function parseServerUrl(text: string) {
  const malformed = (cause: string) => new UsageError(`WEIR_CLICKHOUSE (${maskUrl(text)}) ${cause}.`);
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.hash || `${url.pathname}${url.search}`.includes('@')) {
    throw malformed('must look like http://[user:password@]host:8123, with the password percent-encoded');
  }
  if (url.pathname !== '/') throw malformed('must have no path: WEIR_NAMESPACE names the database');
  const isSecure = url.protocol === 'https:';
  const known: readonly string[] = isSecure ? TLS_PARAMETERS : [];
  const unknown = [...url.searchParams.keys()].find((name) => !known.includes(name));
  if (unknown !== undefined) throw malformed(`has a parameter, "${unknown}", that its scheme does not take`);
  return {
    url: url.origin,
    username: percentDecode(url.username) || 'default',
    password: percentDecode(url.password),
    http_agent: isSecure ? new Agent(readTlsFiles('WEIR_CLICKHOUSE', url.searchParams)) : undefined,
  };
}

/** Resolves once the server has answered, and accepted the credentials. */
export async function openServerEngine(url: string, database: string): Promise<Engine> {
  const name = `ClickHouse at ${maskUrl(url)}`;
  const common = { ...parseServerUrl(url), application: 'weir', log: { level: ClickHouseLogLevel.OFF } };
  const client = createClient({ ...common, database, request_timeout: QUERY_TIMEOUT_MS });

  function fail(error: unknown): never {
    if (error instanceof ClickHouseError) throw new QueryError(error.type ?? error.code, error.message);
    if (error instanceof Error && 'syscall' in error && FILE_FAILURE.test(error.message)) throw error;
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    throw new UnreachableError(
      `Cannot reach ${name}: ${messageOf(cause)
        .trim()
        .split(/[\r\n]/)[0]
        ?.slice(0, 200)}`,
    );
  }

  async function runOutsideDatabase(query: string, timeoutMs: number): Promise<void> {
    const outsider = createClient({ ...common, request_timeout: timeoutMs });
    await outsider
      .command({ query, abort_signal: AbortSignal.timeout(2 * timeoutMs) })
      .catch(fail)
      .finally(() => outsider.close());
  }

  async function outputOf({ sql, format, parameters, settings }: Statement): Promise<Readable> {
    const clickhouse_settings = { ...settings, ...ERRORS_BEFORE_OUTPUT, default_format: format as 'CSV' };
    return (await client.exec({ query: sql, query_params: parameters, clickhouse_settings })).stream;
  }

  await runOutsideDatabase('SELECT 1', PING_TIMEOUT_MS).catch((error: unknown) => {
    throw error instanceof QueryError ? new WeirError(`Cannot use ${name}: ${error.message}`) : error;
  });
  return {
    name,
    createDatabase: () => runOutsideDatabase(`CREATE DATABASE IF NOT EXISTS ${quoteName(database)}`, INSERT_TIMEOUT_MS),
    run: (statement) => outputOf(statement).then(buffer).catch(fail),
    runToFile: (path, statement) =>
      outputOf(statement)
        .then((output) => pipeline(output, createWriteStream(path)))
        .catch(fail),
    async insert(table, jsonLines, settings) {
      const query = `INSERT INTO ${quoteName(table)} FORMAT JSONEachRow\n${jsonLines}`;
      const abort_signal = AbortSignal.timeout(INSERT_TIMEOUT_MS);
      await client.command({ query, clickhouse_settings: settings, abort_signal }).catch(fail);
    },
    async close() {
      await client.close();
    },
  };
}
