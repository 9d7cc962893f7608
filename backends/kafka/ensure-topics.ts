import { WeirError } from '../../support/errors.ts';
import type { Log } from '../../support/log.ts';
import type { Cluster } from './cluster.ts';
import { createAll } from './create-topics.ts';
import { typeOf } from './kafkajs.ts';
import { planTopics, type TopicOptions } from './topic-plan.ts';

/** Other programs use these, and may have made them first. Nothing depends on how many partitions they have. */
export const PUBLIC_TOPICS = ['seeds', 'corpus', 'results'];
const TOPIC_RESOURCE = 2;

async function countPartitions(cluster: Cluster, topic: string): Promise<void> {
  const { topicMetadata } = await cluster.askAnyBroker((broker) => broker.metadata([topic]));
  cluster.partitionCounts.set(topic, topicMetadata[0]?.partitionMetadata.length ?? 0);
}

export function ignoreUnknownTopic(error: unknown): void {
  if (typeOf(error) !== 'UNKNOWN_TOPIC_OR_PARTITION') throw error;
}

/** Reading a topic's settings is a right of its own, which a worker can do without. So a failure is given as a value. */
export async function settingsOf(
  cluster: Cluster,
  name: string,
  configNames: string[],
): Promise<Record<string, string> | Error> {
  const resources = [{ type: TOPIC_RESOURCE, name, configNames }];
  try {
    const described = await cluster.askAnyBroker((broker) => broker.describeConfigs({ resources }));
    return Object.fromEntries(
      described.resources[0]?.configEntries.map((entry) => [entry.configName, entry.configValue]) ?? [],
    );
  } catch (error) {
    return error as Error;
  }
}

/** Learns a topic's limit, and warns of a table that someone else created as a plain log, which retention would empty. */
async function inspect(cluster: Cluster, topic: string, isTable: boolean, log: Log): Promise<void> {
  const settings = await settingsOf(cluster, topic, ['cleanup.policy', 'max.message.bytes']);
  if (settings instanceof Error) return;
  if (settings['max.message.bytes']) cluster.messageLimits.set(topic, Number(settings['max.message.bytes']));
  if (isTable && settings['cleanup.policy'] !== 'compact') {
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
  const existingCount = ownLogs.map((topic) => counts.get(topic)).find(Boolean);
  const plans = planTopics({ ...options, partitions: existingCount ?? options.partitions });
  const missing = plans.filter(({ name }) => !counts.has(name));
  if (missing.length > 0) {
    await createAll(cluster, missing, log);
    await forEach(
      missing.map(({ name }) => name),
      (topic) => countPartitions(cluster, topic),
    );
  }

  await Promise.all([...counts.keys()].map((topic) => inspect(cluster, topic, tables.includes(topic), log)));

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
