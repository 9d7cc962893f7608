import type { Log } from '../../support/log.ts';
import { type Address, Channel } from './channel.ts';
import { type Broker, ConnectionError, type Metadata, metadataOfNoTopic } from './kafkajs.ts';
import { Outages } from './outages.ts';
import type { KafkaSecurity } from './security.ts';

/** A partition of a topic, under the topic's full name. */
export interface Place {
  topic: string;
  partition: number;
}

function groupBy<Key, Item>(items: readonly Item[], keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Nests partitions under their topics, as every request does. */
export const byTopic = <Item extends Place, Partition>(
  items: readonly Item[],
  partitionOf: (item: Item) => Partition,
) => [...groupBy(items, ({ topic }) => topic)].map(([topic, group]) => ({ topic, partitions: group.map(partitionOf) }));

export const findPlace = <Item extends Place>(items: readonly Item[], { topic, partition }: Place): Item | undefined =>
  items.find((item) => item.partition === partition && item.topic === topic);

const LOOKUP_TIMEOUT_MS = 5000;

/** Knows which broker leads each partition and coordinates each group, and looks again after any failure. */
export class Cluster {
  /** Shared by all requests that are answered at once. */
  readonly queries: Channel;
  readonly namespace: string;
  /** Fixed when the bus opens, because keys would move if it changed. */
  readonly partitionCounts = new Map<string, number>();
  readonly #seeds: Address[];
  readonly #security: KafkaSecurity;
  readonly #outages: Outages;
  readonly #coordinators = new Map<string, Address>();
  #brokers: Address[] = [];
  #contact?: Address;
  #leaders?: Promise<Map<string, Address | undefined>>;

  constructor(seeds: Address[], namespace: string, security: KafkaSecurity, log: Log) {
    this.#seeds = seeds;
    this.namespace = namespace;
    this.#security = security;
    this.#outages = new Outages(log);
    this.queries = this.newChannel();
  }

  newChannel(): Channel {
    return new Channel(this.#security);
  }

  fullName(name: string): string {
    return `${this.namespace}.${name}`;
  }

  placesOf(topic: string): Place[] {
    return Array.from({ length: this.partitionCounts.get(topic) ?? 0 }, (_, partition) => ({ topic, partition }));
  }

  waitOut<Result>(task: string, attempt: () => Promise<Result>): Promise<Result> {
    return this.#outages.waitOut(task, () =>
      attempt().catch((error) => {
        this.#leaders = undefined;
        this.#coordinators.clear();
        throw error;
      }),
    );
  }

  async askAnyBroker<Result>(request: (broker: Broker) => Promise<Result>): Promise<Result> {
    const contact = this.#contact ?? (await this.firstToConnect([...this.#seeds, ...this.#brokers]));
    this.#contact = contact;
    try {
      return await this.queries.call(contact, request, LOOKUP_TIMEOUT_MS);
    } catch (error) {
      if (error instanceof ConnectionError) this.#contact = undefined;
      throw error;
    }
  }

  firstToConnect(addresses: Address[]): Promise<Address> {
    const attempts = addresses.map((address) => this.queries.call(address, async () => address));
    return Promise.any(attempts).catch((failures: AggregateError) => Promise.reject(failures.errors[0]));
  }

  describeBrokers(): Promise<Metadata> {
    return this.askAnyBroker(({ connectionPool }) => connectionPool.send(metadataOfNoTopic));
  }

  async byLeader<Item extends Place>(items: readonly Item[]): Promise<[Address, Item[]][]> {
    this.#leaders ??= this.#findLeaders();
    const leaders = await this.#leaders;
    const leaderOf = ({ topic, partition }: Place) => {
      const leader = leaders.get(`${topic}/${partition}`);
      if (!leader) throw new ConnectionError(`partition ${partition} of ${topic} has no leader`);
      return leader;
    };
    return [...groupBy(items, leaderOf)];
  }

  async coordinatorOf(groupId: string): Promise<Address> {
    const known = this.#coordinators.get(groupId);
    if (known) return known;
    const found = await this.askAnyBroker((broker) => broker.findGroupCoordinator({ groupId, coordinatorType: 0 }));
    this.#coordinators.set(groupId, found.coordinator);
    return found.coordinator;
  }

  close(): void {
    this.#outages.close();
    this.queries.close();
  }

  async #findLeaders(): Promise<Map<string, Address | undefined>> {
    const topics = [...this.partitionCounts.keys()];
    const { brokers, topicMetadata } = await this.askAnyBroker((broker) => broker.metadata(topics));
    this.#brokers = brokers;
    return new Map(
      topicMetadata.flatMap(({ topic, partitionMetadata }) =>
        partitionMetadata.map(({ partitionId, leader }) => [
          `${topic}/${partitionId}`,
          brokers.find(({ nodeId }) => nodeId === leader),
        ]),
      ),
    );
  }
}
