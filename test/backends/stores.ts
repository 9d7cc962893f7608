import { createHash, randomUUID } from 'node:crypto';
import { Redis } from 'ioredis';
import { onTestFinished } from 'vitest';
import { ClickHouseWarehouse } from '../../backends/clickhouse/clickhouse-warehouse.ts';
import { openServerEngine } from '../../backends/clickhouse/server-engine.ts';
import { openDatabase } from '../../backends/level/database.ts';
import { LevelClaims } from '../../backends/level/level-claims.ts';
import { LevelFrontier } from '../../backends/level/level-frontier.ts';
import { LevelStore } from '../../backends/level/level-store.ts';
import { RedisClaims } from '../../backends/redis/redis-claims.ts';
import { RedisFrontier } from '../../backends/redis/redis-frontier.ts';
import { RedisStore } from '../../backends/redis/redis-store.ts';
import { spillingClaims } from '../../backends/spill/spilling-claims.ts';
import { SpillingFrontier } from '../../backends/spill/spilling-frontier.ts';
import { migrations } from '../../schemas/migrations.ts';
import { silentLog } from '../../support/log.ts';
import { scratchFolder } from '../support/scratch.ts';

export function serviceUrl(variable: string): string {
  const url = process.env[variable];
  if (!url) throw new Error(`${variable} is not set. Run the tests with "npm test".`);
  return url;
}

export const newNamespace = () => `test_${randomUUID().slice(0, 8)}`;

export function recordingLog() {
  const lines: string[] = [];
  const write = (level: string) => (message: string) => void lines.push(`${level}: ${message}`);
  return { lines, log: { ...silentLog, info: write('info'), warn: write('warn'), error: write('error') } };
}

export const fingerprintOf = (name: unknown) => createHash('md5').update(String(name)).digest().readBigInt64BE();

export const candidate = (id: number, origin = 'https://a.test', group = 'ready/job') => ({
  fingerprint: fingerprintOf(id),
  entry: { group, origin, order: id, payload: Buffer.from(`/page/${id}`) },
});

export const range = (length: number, from = 0) => Array.from({ length }, (_, index) => from + index);

export async function openRedis(url: string, namespace: string, log = silentLog) {
  const store = await RedisStore.open({ url, namespace, log });
  onTestFinished(() => store.close());
  return { store, frontier: new RedisFrontier(store), claims: new RedisClaims(store), close: () => store.close() };
}

export async function openLevel(path: string) {
  const db = await openDatabase(path);
  if (!db) throw new Error(`${path} is locked.`);
  onTestFinished(() => db.close());
  const store = new LevelStore(db);
  return { store, frontier: await LevelFrontier.open(store), claims: new LevelClaims(store), close: () => db.close() };
}

/** Each makes an empty store, and gives a way to open it, and to open it again once closed. */
export const stores = {
  Redis() {
    const [url, namespace] = [serviceUrl('WEIR_REDIS'), newNamespace()];
    onTestFinished(async () => {
      const client = new Redis(url);
      await client.del(namespace, ...(await client.keys(`${namespace}:*`)));
      client.disconnect();
    });
    return () => openRedis(url, namespace);
  },
  LevelDB() {
    const path = scratchFolder();
    return () => openLevel(path);
  },
};

export async function openServerWarehouse(
  url = serviceUrl('WEIR_CLICKHOUSE'),
  database = newNamespace(),
  log = silentLog,
) {
  const warehouse = new ClickHouseWarehouse(await openServerEngine(url, database), migrations, log);
  onTestFinished(() => warehouse.close());
  return warehouse;
}

/** Keeps four entries of a queue hot, and cuts after every admission. */
export function spillingStore() {
  const [openHot, database] = [stores.Redis(), newNamespace()];
  return async () => {
    const [hot, warehouse] = await Promise.all([openHot(), openServerWarehouse(undefined, database)]);
    const frontier = new SpillingFrontier(hot.frontier, warehouse, { perQueue: 4, perPartition: 100 }, silentLog);
    onTestFinished(() => frontier.close());
    const admit = frontier.admit.bind(frontier);
    frontier.admit = (...args) => admit(...args).finally(() => frontier.cut());
    return { ...hot, frontier };
  };
}

/** Moves all claims to ClickHouse after every call that makes any. */
export function spillingClaimsStore() {
  const [openHot, database] = [stores.Redis(), newNamespace()];
  return async () => {
    const [hot, warehouse] = await Promise.all([openHot(), openServerWarehouse(undefined, database)]);
    const { claims, spiller, stop } = spillingClaims(hot.store, warehouse, 1, silentLog);
    onTestFinished(stop);
    const claim = claims.claim.bind(claims);
    claims.claim = (...args) => claim(...args).finally(spiller.spill);
    return { ...hot, claims, close: () => stop().then(hot.close) };
  };
}
