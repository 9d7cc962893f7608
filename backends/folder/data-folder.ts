import pRetry from 'p-retry';
import { WeirError } from '../../support/errors.ts';
import { withGrace } from '../../support/grace.ts';
import { type FolderOptions, GREET, type Greeting, Holder, MAKE_WAY } from './holder.ts';
import { readManifest } from './manifest.ts';
import { forwardingParts, type Parts } from './parts.ts';
import { type Call, Caller, HungUpError } from './rpc.ts';
import { connectIn } from './socket.ts';

const WAIT_LIMIT_MS = 15_000;
const POLLING = { retries: Infinity, factor: 1, minTimeout: 25, maxRetryTime: WAIT_LIMIT_MS };
/** When a holder leaves, a worker is often waiting. Other commands stand back this long to let it in. */
const YIELD_TO_WORKER_MS = 300;

/** Takes the folder for a worker. Any other kind of holder is asked to make way. */
export async function holdFolder(options: FolderOptions): Promise<Holder> {
  await readManifest(options.folder, options.namespace);
  return keepTrying(options.folder, async () => {
    const { caller, greeting } = (await reachHolder(options.folder, MAKE_WAY)) ?? {};
    await caller?.close();
    if (greeting?.isWorker) {
      throw new WeirError(
        `Another worker (process ${greeting.pid}) is using ${options.folder}. Stop it, or use another --data folder. ` +
          'Several workers need WEIR_KAFKA, WEIR_REDIS and WEIR_CLICKHOUSE.',
      );
    }
    return Holder.tryOpen(options, true);
  });
}

/** The folder for any other command: through its holder if it has one, else by holding it, changing as need be. */
export class FolderClient {
  readonly parts: Parts;
  private access: Promise<Holder | Caller> | undefined;
  private isClosed = false;

  constructor(
    private readonly options: FolderOptions,
    private readonly mayCreate: boolean,
  ) {
    this.parts = forwardingParts(options.folder, (call) => this.call(call));
  }

  async ready(): Promise<void> {
    this.access ??= this.attach(0);
    await this.access;
  }

  /** Whether it is a worker that holds the folder. */
  readonly hasWorker = async (): Promise<boolean> => {
    await this.ready();
    return !((await this.access) instanceof Holder) && ((await this.call(GREET)) as Greeting).isWorker;
  };

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.access?.catch(() => undefined))?.close();
  }

  /** If the holder leaves before it has answered, the call is made again, to the next holder. */
  private call(call: Call): Promise<unknown> {
    const attempt = async () => {
      if (this.isClosed) throw new WeirError('The data folder is closed.');
      this.access ??= this.attach(0);
      const used = this.access;
      const access = await used;
      return access.call(call).catch((error: unknown) => {
        if (error instanceof HungUpError && this.access === used && !this.isClosed) {
          this.access = access.close().then(() => this.attach(YIELD_TO_WORKER_MS));
        }
        throw error;
      });
    };
    return pRetry(attempt, {
      retries: Infinity,
      minTimeout: 0,
      factor: 1,
      shouldRetry: ({ error }) => error instanceof HungUpError,
    });
  }

  private async attach(yieldMs: number): Promise<Holder | Caller> {
    const { folder, namespace } = this.options;
    if (!(await readManifest(folder, namespace)) && !this.mayCreate) {
      throw new WeirError(
        `There is no crawl in ${folder}. Start one with "weir crawl", or name its folder with --data.`,
      );
    }
    const mayHoldAtMs = performance.now() + yieldMs;
    return keepTrying<Holder | Caller>(folder, async () => {
      const reached = await reachHolder(folder, GREET);
      return reached?.caller ?? (performance.now() < mayHoldAtMs ? undefined : Holder.tryOpen(this.options, false));
    });
  }
}

async function reachHolder(folder: string, opening: Call): Promise<{ caller: Caller; greeting: Greeting } | undefined> {
  const socket = await connectIn(folder);
  if (!socket) return undefined;
  const caller = new Caller(socket);
  const greeting = (await withGrace(caller.call(opening), WAIT_LIMIT_MS)) as Greeting | undefined;
  if (greeting) return { caller, greeting };
  await caller.close();
  return undefined;
}

/** Polls until `attempt` gives a result. */
function keepTrying<Result>(folder: string, attempt: () => Promise<Result | undefined>): Promise<Result> {
  const busy = new WeirError(`Another process has ${folder} open and does not answer. It may be suspended.`);
  const poll = async () => (await attempt()) ?? Promise.reject(busy);
  return pRetry(poll, { ...POLLING, shouldRetry: ({ error }) => error === busy });
}
