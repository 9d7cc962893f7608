import { startClickHouse } from './clickhouse.mjs';
import { startKafka } from './kafka.mjs';
import { startRedis } from './redis.mjs';

/** Starts Kafka, Redis and ClickHouse, empty. `env` holds the variables that point Weir at them. */
export async function startServices() {
  const results = await Promise.allSettled([startKafka(), startRedis(), startClickHouse()]);
  const close = () => Promise.all(results.map(({ value }) => value?.close()));
  const failure = results.find(({ status }) => status === 'rejected');
  if (failure) {
    await close();
    throw failure.reason;
  }
  const [kafka, redis, clickhouse] = results.map(({ value }) => value);
  const env = { WEIR_KAFKA: kafka.address, WEIR_REDIS: redis.address, WEIR_CLICKHOUSE: clickhouse.address };
  return { kafka, redis, clickhouse, env, close };
}
