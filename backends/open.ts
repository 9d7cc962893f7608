import { resolve } from 'node:path';
import { migrations } from '../schemas/migrations.ts';
import { allTopics } from '../schemas/topics.ts';
import type { Log } from '../support/log.ts';
import type { Bus, TopicSpec } from './bus.ts';
import { type Codec, openCodec } from './codec.ts';
import { type BackendChoice, chooseBackends, type Env } from './environment.ts';
import type { Holder } from './folder/holder.ts';
import type { Parts } from './folder/parts.ts';
import type { Frontier } from './frontier.ts';
import { tieToFrontier } from './frontier-place.ts';
import { RecordBus } from './record-bus.ts';
import { LossCheck, REDIS_PLACE } from './redis/loss-check.ts';
import { capsFor, NO_CAPS } from './spill/spill-plan.ts';
import { SpillingFrontier } from './spill/spilling-frontier.ts';
import type { Warehouse } from './warehouse.ts';

export interface Backends extends Parts {
  codec: Codec;
  namespace: string;
  /** Whether any part lives in the data folder. */
  embedded: boolean;
  /** Set if the frontier is in Redis. The embedded one shares its log with the bus, and cannot fall behind it. */
  lossCheck?: LossCheck;
  /** Set if the bus is in a data folder, which a worker has to itself. It knows at once when the worker is gone. */
  mayHaveWorker?(): Promise<boolean>;
  /** Closes every part. */
  close(): Promise<void>;
}

export interface BackendOptions {
  /** The data folder. */
  data: string;
  env?: Env;
  log: Log;
  /**
   * A worker runs stages, and has the data folder to itself. The others share it with whoever has it; a writer creates
   * it if need be, and a reader does not.
   */
  role: 'worker' | 'writer' | 'reader';
  /** The topics with their readers, by which the embedded bus knows what it may trim. */
  topics?: readonly TopicSpec[];
  /** In bytes, if it is not the container's. The embedded warehouse takes its share of it. */
  memoryLimit?: number;
}

interface Closable {
  close(): Promise<void>;
}

/** Opens each back end that `env` names, and the data folder for the rest. Only the clients in use are loaded. */
export async function openBackends(options: BackendOptions): Promise<Backends> {
  const { env = process.env, log, role } = options;
  const choice = chooseBackends(env);
  const { namespace, kafka, redis, clickhouse } = choice;
  const embedded = !(kafka && redis && clickhouse);

  const opening = [
    kafka ? openKafka(kafka, choice, env, log) : undefined,
    redis ? openRedis(redis, namespace, log) : undefined,
    clickhouse ? openClickHouse(clickhouse, namespace, log) : undefined,
    embedded ? openFolder(options, choice) : undefined,
  ] as const;
  let spilling: Frontier | undefined;
  let stopSpillingClaims: (() => Promise<void>) | undefined;
  let lossCheck: LossCheck | undefined;
  const close = async () => {
    await lossCheck?.close();
    await Promise.all([spilling?.close(), stopSpillingClaims?.()]);
    await Promise.all(opening.map((part) => part?.then((opened: Closable) => opened.close(), ignore)));
  };

  try {
    const [codec, bus, state, warehouse, folder] = await Promise.all([prepareCodec(choice, options), ...opening]);
    const parts = { ...folder?.parts, ...(bus && { bus }), ...state?.parts, ...(warehouse && { warehouse }) } as Parts;
    const home = state ?? folder?.holder;
    if (role === 'worker' && home) {
      await home.store.pinPartitions(parts.bus.partitions);
      if (kafka) await tieToFrontier(parts.bus, codec, home.place);
    }
    if (state) {
      lossCheck = new LossCheck(state.store, new RecordBus(parts.bus, codec));
      // Tails in a data folder would be out of other workers' reach. With no caps, earlier spills are still counted.
      const caps = clickhouse ? capsFor(choice.hotUrls, parts.bus.partitions) : NO_CAPS;
      spilling = new SpillingFrontier(parts.frontier, parts.warehouse, caps, log);
      const { claims, stop } = state.claimsOver(parts.warehouse, clickhouse ? choice.hotClaims : Infinity);
      parts.claims = claims;
      stopSpillingClaims = stop;
    }
    // chDB starts while the crawl does. If it cannot, the first insert says why.
    if (!clickhouse) folder?.holder?.parts.warehouse.ready().catch(ignore);
    const mayHaveWorker = kafka ? undefined : folder?.hasWorker;
    const frontier = spilling ?? parts.frontier;
    return { ...parts, frontier, codec, namespace, embedded, lossCheck, mayHaveWorker, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function ignore(): void {}

async function prepareCodec({ namespace, registry }: BackendChoice, { role, log }: BackendOptions): Promise<Codec> {
  const codec = await openCodec({ namespace, registryUrl: registry, log });
  if (role !== 'reader') await codec.prepare(allTopics);
  return codec;
}

async function openKafka(brokers: string[], choice: BackendChoice, env: Env, log: Log): Promise<Bus> {
  const { openKafkaBus } = await import('./kafka/kafka-bus.ts');
  const { kafkaSecurityFromEnv } = await import('./kafka/security.ts');
  const { topicSettingsFromEnv } = await import('./kafka/topic-settings.ts');
  const { namespace, partitions } = choice;
  const topics = { namespace, topics: allTopics, partitions, ...topicSettingsFromEnv(env, allTopics) };
  return openKafkaBus({ ...topics, brokers, log, security: kafkaSecurityFromEnv(env) });
}

async function openRedis(url: string, namespace: string, log: Log) {
  const { RedisStore } = await import('./redis/redis-store.ts');
  const { RedisFrontier } = await import('./redis/redis-frontier.ts');
  const { spillingClaims } = await import('./spill/spilling-claims.ts');
  const store = await RedisStore.open({ url, namespace, log });
  const claimsOver = (warehouse: Warehouse, hotRows: number) => spillingClaims(store, warehouse, hotRows, log);
  return {
    store,
    parts: { frontier: new RedisFrontier(store) },
    claimsOver,
    place: REDIS_PLACE,
    close: () => store.close(),
  };
}

async function openClickHouse(url: string, namespace: string, log: Log): Promise<Warehouse> {
  const { openServerEngine } = await import('./clickhouse/server-engine.ts');
  const { ClickHouseWarehouse } = await import('./clickhouse/clickhouse-warehouse.ts');
  const warehouse = new ClickHouseWarehouse(await openServerEngine(url, namespace), migrations, log);
  try {
    await warehouse.ready();
    return warehouse;
  } catch (error) {
    await warehouse.close();
    throw error;
  }
}

async function openFolder(
  { data, log, role, topics, memoryLimit }: BackendOptions,
  { namespace, kafka, redis, clickhouse }: BackendChoice,
): Promise<Closable & { parts: Parts; holder?: Holder; hasWorker?(): Promise<boolean> }> {
  const { FolderClient, holdFolder } = await import('./folder/data-folder.ts');
  const options = { folder: resolve(data), namespace, log, topics, memoryLimit };
  if (role === 'worker') {
    const holder = await holdFolder(options);
    return { holder, parts: holder.parts, close: () => holder.close() };
  }
  const client = new FolderClient(options, role === 'writer');
  // A command that finds all it needs on servers, such as a query, works with no data folder.
  if (!kafka && !redis && !clickhouse) await client.ready();
  return client;
}
