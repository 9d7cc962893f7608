import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import { withGrace } from '../../support/grace.ts';
import type { Log } from '../../support/log.ts';
import type { Bus, Consumer } from '../bus.ts';
import { busClosed, checkKind, checkPublishable } from '../bus-rules.ts';
import { backlogOf } from './backlog.ts';
import { type Address, textOf } from './channel.ts';
import { Cluster } from './cluster.ts';
import { ensureTopics } from './ensure-topics.ts';
import { GroupConsumer } from './group-consumer.ts';
import { positionReader } from './offsets.ts';
import { Producer } from './producer.ts';
import { type KafkaSecurity, kafkaSecurityFromEnv } from './security.ts';
import { Tables } from './tables.ts';
import type { TopicOptions } from './topic-plan.ts';
import { topicSettingsFromEnv } from './topic-settings.ts';

/** Retention and replication that are not given here come from the environment. */
export interface KafkaBusOptions extends TopicOptions {
  /** Each is HOST:PORT. One that answers is enough. */
  brokers: readonly string[];
  log: Log;
  /** Default: what the WEIR_KAFKA_* variables say. */
  security?: KafkaSecurity;
}

const PUBLISH_GRACE_MS = 5000;

export function parseBroker(text: string): Address {
  const [, ipv6, name, port = '9092'] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i.exec(text.trim()) ?? [];
  const host = ipv6 ?? name;
  if (!host || Number(port) < 1 || Number(port) > 65535) {
    throw new UsageError(`A Kafka broker is written HOST:PORT, not "${text.replace(/.*@/s, '***@')}".`);
  }
  return { host, port: Number(port) };
}

/** At the start, a cluster that does not answer is more likely a wrong setting than an outage. */
export async function checkReachable(cluster: Cluster, seeds: Address[]): Promise<void> {
  const explain = (addresses: Address[], note: string) => (error: unknown) => {
    if (error instanceof WeirError) throw error;
    const cause = messageOf(error).split('\n')[0];
    const hint = cause?.includes('closed the connection') ? ' Check the TLS and SASL settings.' : '';
    throw new WeirError(`Cannot reach Kafka at ${addresses.map(textOf).join(',')}${note}: ${cause}.${hint}`);
  };
  const { brokers } = await cluster.describeBrokers().catch(explain(seeds, ''));
  if (brokers.length === 0) return;
  await cluster.firstToConnect(brokers).catch(explain(brokers, ', which is the address that the cluster advertises'));
}

export async function openKafkaBus(options: KafkaBusOptions): Promise<Bus> {
  const { namespace, topics, log, security = kafkaSecurityFromEnv(process.env) } = options;
  const seeds = options.brokers.map(parseBroker);
  if (seeds.length === 0) throw new UsageError('No Kafka broker is given.');
  const topicOptions = { ...topicSettingsFromEnv(process.env, topics), ...options };
  const cluster = new Cluster(seeds, namespace, security, log);
  const partitions = await checkReachable(cluster, seeds)
    .then(() => ensureTopics(cluster, topicOptions, log))
    .catch((error) => {
      cluster.close();
      throw error;
    });

  const producer = new Producer(cluster);
  const tables = new Tables(cluster, log);
  const readPosition = positionReader(cluster);
  const consumers: Consumer[] = [];
  let closed: Promise<void> | undefined;

  function fullName(topic: string, kind: 'log' | 'table'): string {
    if (closed) throw busClosed();
    checkKind(topic, kind, topics);
    return cluster.fullName(topic);
  }

  async function close(): Promise<void> {
    await withGrace(producer.idle, PUBLISH_GRACE_MS);
    await Promise.all(consumers.map((consumer) => consumer.close()));
    tables.close();
    producer.close();
    cluster.close();
  }

  return {
    partitions,
    async publish(messages) {
      if (closed) throw busClosed();
      checkPublishable(messages, topics);
      return producer.publish(messages);
    },
    async consume(subscription) {
      for (const topic of subscription.topics) fullName(topic, 'log');
      const { weight = 1 } = subscription;
      if (!(weight > 0 && weight < Infinity)) throw new UsageError(`A weight must be above zero, not ${weight}.`);
      const consumer = new GroupConsumer(cluster, subscription, log);
      consumers.push(consumer);
      return consumer;
    },
    readTable: async (topic) => (await tables.read(fullName(topic, 'table'))).messages,
    followTable: async (topic, onMessages) => tables.follow(fullName(topic, 'table'), onMessages),
    position: async (group, topic) => readPosition(cluster.fullName(group), fullName(topic, 'log')),
    backlog(logs) {
      for (const { name } of logs) fullName(name, 'log');
      return backlogOf(cluster, logs);
    },
    close() {
      closed ??= close();
      return closed;
    },
  };
}
