import type { Bus } from '../bus.ts';
import type { Claims } from '../claims.ts';
import { streamThroughFile } from '../clickhouse/result-file.ts';
import type { Frontier } from '../frontier.ts';
import type { Warehouse } from '../warehouse.ts';
import { readThroughCursor } from './cursors.ts';
import type { Call } from './rpc.ts';

export interface Parts {
  bus: Bus;
  frontier: Frontier;
  claims: Claims;
  warehouse: Warehouse;
}

/** The embedded bus has one partition, as one process reads it. */
const EMBEDDED_PARTITIONS = 1;

/** The parts, with each method handed to `call`. Closing one does nothing: they are closed together. */
export function forwardingParts(folder: string, call: (call: Call) => Promise<unknown>): Parts {
  const forward =
    (part: keyof Parts, method: string) =>
    <Result>(...args: unknown[]) =>
      call({ part, method, args }) as Promise<Result>;
  function partOf<Method extends string>(part: keyof Parts, methods: Method[]) {
    const forwarded = Object.fromEntries(methods.map((method) => [method, forward(part, method)]));
    return { ...(forwarded as Record<Method, ReturnType<typeof forward>>), close: async () => {} };
  }
  const streamOf =
    (part: keyof Parts, method: string) =>
    <Item>(...args: unknown[]) =>
      readThroughCursor<Item>(call, { part, method, args });
  const warehouse = partOf('warehouse', ['insert', 'select', 'render', 'renderToFile']);
  const workersOnly = () => Promise.reject(new Error('Only a worker can subscribe to the embedded bus.'));

  return {
    bus: {
      ...partOf('bus', ['publish', 'readTable', 'position']),
      partitions: EMBEDDED_PARTITIONS,
      backlog: streamOf('bus', 'backlog'),
      consume: workersOnly,
      followTable: workersOnly,
    },
    frontier: {
      ...partOf('frontier', ['acquire', 'renew', 'release', 'admit', 'apply', 'share']),
      ...partOf('frontier', ['queues', 'peek', 'hasSeen', 'notes', 'counters', 'totals']),
      dump: streamOf('frontier', 'dump'),
    },
    claims: {
      ...partOf('claims', ['claim', 'release', 'removeCopies', 'markPredatesRecords', 'load']),
      ...partOf('claims', ['ownersOf', 'records', 'holders', 'copiesOf', 'predatesRecords']),
      dump: streamOf('claims', 'dump'),
    },
    warehouse: {
      ...warehouse,
      stream: (...query) =>
        streamThroughFile(folder, query[0], {
          toFile: (path) => warehouse.renderToFile(path, ...query),
          inMemory: () => warehouse.render(...query),
        }),
    },
  };
}

const SHARED = forwardingParts('', async () => {});

/** Does what `forwardingParts` handed on. */
export async function invoke(parts: Parts, { part, method, args }: Call): Promise<unknown> {
  const isShared = Object.hasOwn(SHARED, part) && Object.hasOwn(SHARED[part as keyof Parts], method);
  if (!isShared || method === 'close' || method === 'stream')
    throw new Error(`The data folder's holder has no ${part}.${method}.`);
  const target = parts[part as keyof Parts];
  return Reflect.apply(Reflect.get(target, method), target, args);
}
