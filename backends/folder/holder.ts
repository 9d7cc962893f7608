import { realpath } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { migrations } from '../../schemas/migrations.ts';
import type { FrontierPlace } from '../../schemas/records/frontier-place.ts';
import { allTopics } from '../../schemas/topics.ts';
import { messageOf } from '../../support/errors.ts';
import { withGrace } from '../../support/grace.ts';
import type { Log } from '../../support/log.ts';
import type { TopicSpec } from '../bus.ts';
import { chdbEngine } from '../clickhouse/chdb-engine.ts';
import { ClickHouseWarehouse } from '../clickhouse/clickhouse-warehouse.ts';
import { type Database, explainLevelError, openDatabase } from '../level/database.ts';
import { openLevelBus } from '../level/level-bus.ts';
import { LevelClaims } from '../level/level-claims.ts';
import { LevelFrontier } from '../level/level-frontier.ts';
import { LevelStore } from '../level/level-store.ts';
import { CURSORS, Cursors } from './cursors.ts';
import { createManifest, ensureWritable, readManifest } from './manifest.ts';
import { invoke, type Parts } from './parts.ts';
import { type Call, HungUpError, serveCalls } from './rpc.ts';
import { listenIn } from './socket.ts';

export interface FolderOptions {
  /** An absolute path. */
  folder: string;
  namespace: string;
  log: Log;
  /** The topics with their readers, which only a worker needs to know. */
  topics?: readonly TopicSpec[];
  /** In bytes, if it is not the container's. */
  memoryLimit?: number;
}

export interface Greeting {
  pid: number;
  isWorker: boolean;
}

export const GREET: Call = { part: 'holder', method: 'greet', args: [] };
/** Asks a holder that is not a worker to give the folder up. */
export const MAKE_WAY: Call = { part: 'holder', method: 'makeWay', args: [] };

/** Calls that take longer than this are cut off when the folder is given up, and their callers make them again. */
const CLOSE_GRACE_MS = 2_000;

/** A second try for LevelDB's lock from the process that has it would silently release it. */
const heldByThisProcess = new Set<string>();

/** The one process that has the data folder open. It serves the others over the folder's socket. */
export class Holder {
  private readonly running = new Set<Promise<unknown>>();
  private readonly ownCursors = this.newCursors();
  private stopListening: (() => Promise<void>) | undefined;
  private closed: Promise<void> | undefined;
  private isCutOff = false;

  private constructor(
    readonly place: FrontierPlace,
    readonly store: LevelStore,
    readonly parts: Parts & { warehouse: ClickHouseWarehouse },
    private readonly isWorker: boolean,
    private readonly unlock: () => Promise<void>,
  ) {}

  /** Undefined while another has the folder. */
  static async tryOpen(options: FolderOptions, isWorker: boolean): Promise<Holder | undefined> {
    const { folder, namespace, log, topics = allTopics, memoryLimit } = options;
    await ensureWritable(folder);
    const { db, unlock } = (await lock(await realpath(folder), memoryLimit)) ?? {};
    if (!db || !unlock) return undefined;
    try {
      const { id } = (await readManifest(folder, namespace)) ?? (await createManifest(folder, namespace));
      const store = new LevelStore(db);
      const [bus, frontier] = await Promise.all([openLevelBus(db, topics, memoryLimit), LevelFrontier.open(store)]);
      const engine = chdbEngine(join(folder, 'warehouse'), namespace, memoryLimit);
      const warehouse = new ClickHouseWarehouse(engine, migrations, log);
      const place = { id, description: `the data folder ${folder} on ${hostname()}` };
      const holder = new Holder(
        place,
        store,
        { bus, frontier, claims: new LevelClaims(store), warehouse },
        isWorker,
        unlock,
      );
      await holder.serve(options);
      return holder;
    } catch (error) {
      await unlock();
      throw explainLevelError(folder, error);
    }
  }

  async call(call: Call, cursors = this.ownCursors): Promise<unknown> {
    if (this.closed) throw new HungUpError();
    const result = call.part === CURSORS ? cursors.answer(call) : invoke(this.parts, call);
    this.running.add(result);
    try {
      return await result;
    } catch (error) {
      throw this.isCutOff ? new HungUpError() : error;
    } finally {
      this.running.delete(result);
    }
  }

  close(): Promise<void> {
    this.closed ??= this.shutDown();
    return this.closed;
  }

  private newCursors(): Cursors {
    return new Cursors((source) => invoke(this.parts, source));
  }

  private async shutDown(): Promise<void> {
    await withGrace(Promise.allSettled(this.running), CLOSE_GRACE_MS);
    // The replies to those calls go out before their sockets close.
    await new Promise(setImmediate);
    this.isCutOff = true;
    const unlistened = this.stopListening?.();
    await Promise.allSettled([unlistened, ...Object.values(this.parts).map((part) => part.close())]);
    await this.unlock();
  }

  private async serve({ folder, log }: FolderOptions): Promise<void> {
    const answer = async (call: Call, cursors: Cursors) => {
      // Unanswered, the caller sees the socket close, and makes the call again elsewhere.
      if (this.closed) return new Promise(() => {});
      if (call.part !== GREET.part) return this.call(call, cursors);
      if (call.method === MAKE_WAY.method && !this.isWorker) this.close().catch(() => {});
      return { pid: process.pid, isWorker: this.isWorker } satisfies Greeting;
    };
    const serveCaller = (socket: Socket) => {
      const cursors = this.newCursors();
      socket.once('close', () => cursors.closeAll());
      serveCalls(socket, (call) => answer(call, cursors));
    };
    try {
      this.stopListening = await listenIn(folder, serveCaller);
    } catch (error) {
      log.warn(`Other commands cannot use ${folder} while this one runs: it takes no socket (${messageOf(error)}).`);
    }
  }
}

async function lock(
  realFolder: string,
  memoryLimit?: number,
): Promise<{ db: Database; unlock(): Promise<void> } | undefined> {
  if (heldByThisProcess.has(realFolder)) return undefined;
  heldByThisProcess.add(realFolder);
  const forget = () => void heldByThisProcess.delete(realFolder);
  let db: Database | undefined;
  try {
    db = await openDatabase(join(realFolder, 'state'), memoryLimit);
  } finally {
    if (!db) forget();
  }
  return db && { db, unlock: () => db.close().finally(forget) };
}
