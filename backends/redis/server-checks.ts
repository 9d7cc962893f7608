import type { Redis } from 'ioredis';
import { messageOf } from '../../support/errors.ts';
import { type Diagnosis, problem, unchecked, warning } from '../checks/diagnosis.ts';
import { LostFrontierError } from '../frontier.ts';

const NEARLY_FULL = 0.8;
/** Refusals that come before a script has changed anything, and that time or an administrator mends. */
const TRANSIENT_REFUSAL =
  /\b(LOADING|BUSY|READONLY|MASTERDOWN|NOREPLICAS|MISCONF|OOM|NOSCRIPT|max number of clients)\b/;
/** Does what Weir's script does: it makes up the names of its keys, which lie in different hash slots. */
const PROBE = `return cmsgpack.pack(redis.call('EXISTS', ARGV[1] .. 'meta'), redis.call('EXISTS', ARGV[1] .. 'counters'))`;

/** Only a refusal by the server can be lasting. Any other failure is of the connection. */
export const isTransient = (error: unknown): boolean =>
  !(error instanceof LostFrontierError) &&
  (!(error instanceof Error && error.name === 'ReplyError') || TRANSIENT_REFUSAL.test(messageOf(error)));

/** The server's lasting refusal, as a value. */
const asRefusal = (error: Error): Error | Promise<never> => (isTransient(error) ? Promise.reject(error) : error);

function* diagnoseInfo(info: string | Error): Generator<Diagnosis> {
  const field = (name: string) => new RegExp(`^${name}:(\\S+)`, 'm').exec(String(info))?.[1];
  const policy = field('maxmemory_policy');
  if (policy === undefined) {
    const remedy = 'See that maxmemory-policy is noeviction and appendonly is yes, or let the user run INFO.';
    yield unchecked('whether it evicts keys or saves them', info instanceof Error ? info : 'INFO does not say', remedy);
  } else if (policy !== 'noeviction') {
    yield problem(`It may evict URLs: its maxmemory-policy is ${policy}.`, 'Set maxmemory-policy to noeviction.');
  }
  if (field('cluster_enabled') === '1') yield problem('It is a Redis Cluster.', 'Use one master, or Sentinel.');
  if (field('aof_enabled') === '0') {
    const remedy = 'Set appendonly to yes. On a service without that setting, keep a replica with automatic failover.';
    yield warning('It has no append-only file, so a restart can lose URLs.', remedy);
  }
  const used = Number(field('used_memory')) / Number(field('maxmemory'));
  if (Number.isFinite(used) && used > NEARLY_FULL) {
    const finding = `It uses ${Math.round(used * 100)}% of its maxmemory, and the crawl waits while it is full.`;
    yield warning(finding, 'Raise maxmemory, or lower WEIR_HOT_URLS and WEIR_HOT_CLAIMS.');
  }
}

/** What is wrong with a server, for a worker as it starts and for `weir doctor`. Hosted servers disable CONFIG, so it asks INFO. */
export async function diagnoseServer(client: Redis, prefix: string): Promise<Diagnosis[]> {
  const found = [...diagnoseInfo(await client.info().catch(asRefusal))];
  const probed = await client.eval(PROBE, 0, prefix).catch(asRefusal);
  if (!(probed instanceof Error)) return found;
  const remedy =
    `Let the user run scripts on the keys ${prefix}*. ` +
    'Redis Cluster, ElastiCache Serverless and Dragonfly want a script to declare its keys, and are not supported.';
  return [...found, problem(`It refuses a script like Weir's: ${probed.message.replace(/\.$/, '')}.`, remedy)];
}
