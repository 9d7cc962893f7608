import { fork } from 'node:child_process';
import { dirname } from 'node:path';
import pRetry, { AbortError } from 'p-retry';
import { memoryBudgetOf } from '../../control/budget.ts';
import { messageOf, WeirError } from '../../support/errors.ts';
import { isDiskFull, noRoomLeft } from '../disk-full.ts';
import { ensureFileCanGrow, ensureRoomFor, ensureRoomRemains } from './chdb-room.ts';
import { type Engine, QueryError, quoteName, type Statement, UnreachableError } from './engine.ts';
import { streamThroughFile } from './result-file.ts';

export interface Request extends Statement {
  /** Runs first, in the same session. */
  use?: string;
  /** Inserted in place of running `sql`. */
  rows?: { table: string; jsonLines: Buffer };
}

interface Reply {
  id: number;
  output?: Uint8Array;
  error?: string;
}

const NO_OUTPUT = { format: 'Null', settings: {} };
const START_RETRIES = { retries: 5, minTimeout: 100 };
/** If the process dies this often with no insert between, the same rows are killing it each time. */
const MAX_DEATHS = 5;
const CHILD_ENV = {
  // Each running statement takes a thread of the pool.
  UV_THREADPOOL_SIZE: '16',
  // Node would read all these certificates at its start, though it makes no connection here.
  NODE_EXTRA_CA_CERTS: undefined,
  // glibc would keep the memory of past inserts, for each of those threads apart.
  MALLOC_ARENA_MAX: '1',
  MALLOC_MMAP_THRESHOLD_: String(256 * 1024),
  // chDB's allocator would keep freed memory for 5 s, and for each core apart.
  JE_MALLOC_CONF: 'percpu_arena:disabled,narenas:1,dirty_decay_ms:1000,prof:false',
};
const FORMAT_CLAUSE = /\s+FORMAT\s+(\w+)(\s+SETTINGS\s.*)?$/is;

/**
 * chDB in a child process. In this one it would block the event loop as it starts, allow only one data folder, and
 * take the crawl with it if it ran out of memory.
 */
class ChdbProcess {
  readonly exited: Promise<void>;
  private readonly child;
  private readonly waiting = new Map<number, (reply: Reply | undefined) => void>();
  private lastId = 0;

  constructor(
    private readonly path: string,
    queryBytes: number,
  ) {
    this.child = fork(new URL('./chdb-process.js', import.meta.url), [path, String(queryBytes)], {
      execArgv: ['--expose-gc'],
      env: { ...process.env, ...CHILD_ENV },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    this.child.on('message', (reply: Reply) => this.waiting.get(reply.id)?.(reply));
    this.exited = new Promise((resolve) => this.child.once('exit', resolve).on('error', resolve)).then(() => {
      for (const settle of this.waiting.values()) settle(undefined);
    });
  }

  async request(request: Request): Promise<Buffer> {
    const id = ++this.lastId;
    const reply = await new Promise<Reply | undefined>((resolve) => {
      this.waiting.set(id, resolve);
      this.child.send({ ...request, id }, (error) => error && resolve(undefined));
    });
    this.waiting.delete(id);
    if (!reply && (await this.kill()) === 'SIGXFSZ') throw noRoomLeft(this.path);
    if (!reply) throw new UnreachableError("The embedded warehouse's process ended");
    if (reply.error !== undefined) throw this.explain(reply.error, request);
    const { buffer, byteOffset, byteLength } = reply.output ?? new Uint8Array();
    return Buffer.from(buffer, byteOffset, byteLength);
  }

  /** Every insert that was acknowledged is on disk, so there is nothing to wait for. Gives the signal that ended it. */
  async kill(): Promise<NodeJS.Signals | null> {
    this.child.kill('SIGKILL');
    await this.exited;
    return this.child.signalCode;
  }

  private explain(message: string, { rows }: Request): WeirError {
    if (rows && isDiskFull(message)) return noRoomLeft(this.path);
    const type = [...message.matchAll(/\(([A-Z][A-Z\d_]+)\)/g)].at(-1)?.[1];
    return type ? new QueryError(type, message) : new WeirError(message.split('\n')[0]);
  }
}

/** The process of a parent that was killed can hold the folder for a moment longer, so this tries a few times. */
function start(path: string, queryBytes: number): Promise<ChdbProcess> {
  return pRetry(async () => {
    const chdb = new ChdbProcess(path, queryBytes);
    try {
      await chdb.request({ sql: 'SELECT 1', ...NO_OUTPUT });
      return chdb;
    } catch (error) {
      await chdb.kill();
      if (isDiskFull(messageOf(error))) throw new AbortError(noRoomLeft(path));
      const advice = 'It needs glibc Linux or macOS; elsewhere, set WEIR_CLICKHOUSE.';
      throw new WeirError(`Cannot start the embedded warehouse in ${path} (${messageOf(error)}). ${advice}`);
    }
  }, START_RETRIES);
}

/** The process starts with the first statement, and again if it has died. */
export function chdbEngine(path: string, database: string, memoryLimit?: number): Engine {
  const use = `USE ${quoteName(database)}`;
  let running: Promise<ChdbProcess> | undefined;
  let isClosed = false;
  let deaths = 0;

  async function request(what: Request): Promise<Buffer> {
    if (isClosed) throw new WeirError('The warehouse is closed.');
    if (deaths >= MAX_DEATHS) throw new WeirError(`The warehouse in ${path} keeps dying. It may be short of memory.`);
    running ??= start(path, memoryBudgetOf({ memoryLimit }).queryBytes).then((chdb) => {
      chdb.exited.then(() => {
        running = undefined;
        deaths++;
      });
      return chdb;
    });
    return (await running).request(what);
  }

  const run = ({ preferences, settings, ...statement }: Statement) =>
    request({ ...statement, settings: { ...preferences, ...settings }, use });

  async function runToFile(file: string, statement: Statement): Promise<void> {
    const sql = statement.sql.trimEnd().replace(/;$/, '').trimEnd();
    const [, format = statement.format, settings = ''] = FORMAT_CLAUSE.exec(sql) ?? [];
    const into = `INTO OUTFILE '${file.replace(/[\\']/g, '\\$&')}' TRUNCATE COMPRESSION 'none' FORMAT ${quoteName(format)}`;
    await run({ ...statement, sql: `${sql.replace(FORMAT_CLAUSE, '')}\n${into}${settings}` });
    await ensureFileCanGrow(file);
  }

  return {
    name: `the warehouse in ${path}`,
    async createDatabase() {
      await ensureRoomFor(path, 0);
      await request({ sql: `CREATE DATABASE IF NOT EXISTS ${quoteName(database)}`, ...NO_OUTPUT });
    },
    run,
    runToFile,
    stream: (statement) =>
      streamThroughFile(dirname(path), statement.sql, {
        toFile: (file) => runToFile(file, statement),
        inMemory: () => run(statement),
      }),
    async insert(table, jsonLines, settings) {
      const rows = { table, jsonLines: Buffer.from(jsonLines) };
      await ensureRoomFor(path, rows.jsonLines.length);
      await request({ ...NO_OUTPUT, sql: '', settings, use, rows });
      deaths = 0;
      await ensureRoomRemains(path).catch(async (error: unknown) => {
        // A part may be broken. The next start sets it aside, if no merge has had the time to build on it.
        await (await running)?.kill();
        throw error;
      });
    },
    async close() {
      isClosed = true;
      await (await running?.catch(() => undefined))?.kill();
    },
  };
}
