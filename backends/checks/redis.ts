import { Redis } from 'ioredis';
import { parseRedisUrl } from '../redis/redis-url.ts';
import { maskUrl } from '../server-url.ts';
import { type Diagnosis, ok, problem, warning } from './diagnosis.ts';

const TIMEOUT_MS = 5000;
const NEARLY_FULL = 0.8;
const NOTABLE_SKEW_MS = 2000;

function* diagnoseInfo(info: string): Generator<Diagnosis> {
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  const policy = field('maxmemory_policy') ?? 'noeviction';
  if (policy !== 'noeviction')
    yield problem(`Its maxmemory-policy is ${policy}, so it may evict URLs.`, 'Set maxmemory-policy to noeviction.');
  if (field('cluster_enabled') === '1') yield problem('It is a Redis Cluster.', 'Use one master, or Sentinel.');
  if (field('role') === 'slave') yield problem('It is a replica.', 'Point WEIR_REDIS at the master, or at Sentinel.');
  if (field('aof_enabled') === '0')
    yield warning('It has no append-only file, so a restart loses URLs.', 'Set appendonly to yes.');
  const used = Number(field('used_memory')) / Number(field('maxmemory'));
  if (Number.isFinite(used) && used > NEARLY_FULL) {
    const finding = `It uses ${Math.round(used * 100)}% of its maxmemory, and the crawl waits while it is full.`;
    yield warning(finding, 'Raise maxmemory, or lower WEIR_HOT_URLS.');
  }
}

async function diagnoseClock(client: Redis): Promise<Diagnosis[]> {
  const askedAt = Date.now();
  const [seconds, micros] = await client.time();
  const serverMs = Number(seconds) * 1000 + Number(micros) / 1000;
  const skewMs = Math.max(askedAt - serverMs, serverMs - Date.now());
  if (skewMs < NOTABLE_SKEW_MS) return [];
  const finding = `Its clock and this machine's differ by ${Math.round(skewMs / 1000)} s.`;
  return [warning(finding, 'Run NTP. Leases are safe, but stored waits and timestamps are off by as much.')];
}

export async function checkRedis(url: string): Promise<Diagnosis[]> {
  const client = new Redis({
    ...parseRedisUrl(url),
    protocol: 2,
    lazyConnect: true,
    retryStrategy: null,
    sentinelRetryStrategy: () => null,
    enableReadyCheck: false,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    sentinelCommandTimeout: TIMEOUT_MS,
    disconnectTimeout: 0,
  });
  // The cause of a failure comes as an event; the promise only says that the connection closed.
  const failed = new Promise<never>((_, reject) => client.on('error', reject));
  try {
    await Promise.race([failed, client.connect().then(() => client.eval('return 1', 0))]);
    // Hosted servers may refuse INFO.
    const info = await client.info().catch(() => '');
    return [ok(`${maskUrl(url)} answers, and runs scripts.`), ...diagnoseInfo(info), ...(await diagnoseClock(client))];
  } finally {
    client.disconnect();
  }
}
