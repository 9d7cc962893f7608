// Copies a namespace of Redis and Kafka to and from JSON, by their plainest commands, so that any version can load it.
import { Redis } from 'ioredis';
import { openBackends } from '../../dist/backends/open.js';
import { allTopics } from '../../dist/schemas/topics.js';
import { silentLog } from '../../dist/support/log.js';
import { until } from '../../dist/support/wait.js';

const READ = { hash: ['hgetall'], set: ['smembers'], zset: ['zrange', 0, -1, 'WITHSCORES'], string: ['get'] };
const WRITE = { hash: 'hset', set: 'sadd', zset: 'zadd', string: 'set' };

async function withServers(env, use) {
  const redis = new Redis(env.WEIR_REDIS, { protocol: 2 });
  const { bus, close } = await openBackends({ data: '', env, log: silentLog, role: 'writer' });
  try {
    return await use(redis, bus, `${env.WEIR_NAMESPACE}:`);
  } finally {
    redis.disconnect();
    await close();
  }
}

async function readLog(bus, topic) {
  const { end } = await bus.position('fixture', topic);
  const messages = [];
  const consumer = await bus.consume({
    group: `fixture-${topic}`,
    topics: [topic],
    onDelivery: (delivery) => messages.push(...delivery.messages),
    onAssignment() {},
    onFailure: (error) => Promise.reject(error),
  });
  await until(() => messages.length >= end, 20);
  await consumer.close();
  return messages;
}

export const dumpServers = (env) =>
  withServers(env, async (redis, bus, prefix) => {
    const keys = [];
    for (const key of (await redis.keys(`${prefix}*`)).sort()) {
      const type = await redis.type(key);
      const [command, ...args] = READ[type];
      const words = [await redis.callBuffer(command.toUpperCase(), key, ...args)].flat();
      // ZRANGE gives each member before its score, and ZADD takes them the other way round.
      if (type === 'zset') words.reverse();
      keys.push({ key: key.slice(prefix.length), type, words: words.map((word) => word.toString('base64')) });
    }
    const records = await Promise.all(
      allTopics.map(async ({ name: topic, kind }) => {
        const messages = await (kind === 'table' ? bus.readTable(topic) : readLog(bus, topic));
        return messages.map(({ key, value }) => ({ topic, key, value: value.toString('base64') }));
      }),
    );
    return { partitions: bus.partitions, keys, records: records.flat() };
  });

/** No offsets are restored, so every stage reads every record again. */
export const restoreServers = (env, { partitions, keys, records }) =>
  withServers({ ...env, WEIR_PARTITIONS: String(partitions) }, async (redis, bus, prefix) => {
    const bytesOf = (text) => Buffer.from(text, 'base64');
    for (const { key, type, words } of keys) await redis.call(WRITE[type], prefix + key, ...words.map(bytesOf));
    await bus.publish(records.map((record) => ({ ...record, value: bytesOf(record.value) })));
  });
