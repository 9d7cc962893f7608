import { messageOf, WeirError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import type { Cluster } from './cluster.ts';
import { ConnectionError, typeOf } from './kafkajs.ts';
import { planTopics, type TopicOptions, type TopicPlan } from './topic-plan.ts';

/** Other programs use these, and may have made them first. Nothing depends on how many partitions they have. */
export const PUBLIC_TOPICS = ['seeds', 'corpus'];
const CREATE_TIMEOUT_MS = 20_000;
export const TOPIC_RESOURCE = 2;

async function countPartitions(cluster: Cluster, topic: string): Promise<void> {
  const { topicMetadata } = await cluster.askAnyBroker((broker) => broker.metadata([topic]));
  cluster.partitionCounts.set(topic, topicMetadata[0]?.partitionMetadata.length ?? 0);
}

export function ignoreUnknownTopic(error: unknown): void {
  if (typeOf(error) !== 'UNKNOWN_TOPIC_OR_PARTITION') throw error;
}

async function create(cluster: Cluster, plans: TopicPlan[]): Promise<void> {
  const topics = plans.map(({ name, partitions, replicationFactor, config }) => ({
    topic: name,
    numPartitions: partitions,
    replicationFactor,
    configEntries: Object.entries(config).map(([name, value]) => ({ name, value })),
  }));
  const { brokers, controllerId } = await cluster.describeBrokers();
  const controller = brokers.find(({ nodeId }) => nodeId === controllerId);
  if (!controller) throw new ConnectionError('the cluster has no controller');
  try {
    await cluster.queries.call(controller, (broker) => broker.createTopics({ topics, timeout: CREATE_TIMEOUT_MS }));
  } catch (error) {
    if (!(error instanceof Error && 'errors' in error)) throw error;
    // Another worker may have been quicker.
    const failures = (error.errors as (Error & { topic: string; retriable: boolean })[]).filter(
      (failure) => typeOf(failure) !== 'TOPIC_ALREADY_EXISTS',
    );
    const [first] = failures;
    if (!first) return;
    if (first.retriable) throw first;
    throw new WeirError(
      `Kafka refused to create ${failures.map(({ topic }) => topic).join(', ')}: ${messageOf(first)} (${typeOf(first)}). ` +
        'Change the topic settings, or have an administrator create the topics by the commands of weir init --print.',
    );
  }
}

/** Retention would empty a table that someone else created as a plain log. */
async function warnOfUncompacted(cluster: Cluster, tables: string[], log: Log): Promise<void> {
  if (tables.length === 0) return;
  const resources = tables.map((name) => ({ type: TOPIC_RESOURCE, name, configNames: ['cleanup.policy'] }));
  // Reading a topic's settings is a right of its own, which a worker can do without.
  const described = await cluster
    .askAnyBroker((broker) => broker.describeConfigs({ resources }))
    .catch(() => undefined);
  for (const { resourceName: topic, configEntries } of described?.resources ?? []) {
    if (configEntries[0]?.configValue === 'compact') continue;
    log.warn(`Retention will delete live values from the table ${topic}. Set its cleanup.policy to compact.`, {
      topic,
    });
  }
}

/** Creates the topics that are missing, checks the others, and gives the number of partitions of a log. */
export async function ensureTopics(cluster: Cluster, options: TopicOptions, log: Log): Promise<number> {
  const counts = cluster.partitionCounts;
  const namesOf = (kind: string, except: string[] = []) =>
    options.topics.filter((t) => t.kind === kind && !except.includes(t.name)).map(({ name }) => cluster.fullName(name));
  const tables = namesOf('table');
  const ownLogs = namesOf('log', PUBLIC_TOPICS);
  const forEach = (topics: string[], attempt: (topic: string) => Promise<void>) =>
    Promise.all(topics.map((topic) => cluster.waitOut(`describe ${topic}`, () => attempt(topic))));

  await forEach([...namesOf('log'), ...tables], (topic) => countPartitions(cluster, topic).catch(ignoreUnknownTopic));
  await warnOfUncompacted(
    cluster,
    tables.filter((topic) => counts.has(topic)),
    log,
  );
  const existingCount = ownLogs.map((topic) => counts.get(topic)).find(Boolean);
  const plans = planTopics({ ...options, partitions: existingCount ?? options.partitions });
  const missing = plans.filter(({ name }) => !counts.has(name));
  if (missing.length > 0) {
    await cluster.waitOut('create topics', () => create(cluster, missing));
    await forEach(
      missing.map(({ name }) => name),
      (topic) => countPartitions(cluster, topic),
    );
  }

  const [model = namesOf('log')[0] ?? ''] = ownLogs;
  const partitions = counts.get(model) ?? 1;
  const odd = ownLogs.find((topic) => counts.get(topic) !== partitions);
  if (odd) {
    throw new WeirError(`${odd} has ${counts.get(odd)} partitions and ${model} has ${partitions}. They must be equal.`);
  }
  const split = tables.find((topic) => counts.get(topic) !== 1);
  if (split) throw new WeirError(`The table ${split} has ${counts.get(split)} partitions. It must have one.`);
  return partitions;
}
