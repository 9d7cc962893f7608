import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it, onTestFinished } from 'vitest';
import { SESSION_TIMEOUT_MS } from '../../backends/kafka/membership.ts';
import { eventually, join, newNamespace, numbered, openKafka, sharedBroker, startProcess, TOPICS } from './bus-kit.ts';

async function worker(namespace: string) {
  const bus = await openKafka(namespace);
  onTestFinished(() => bus.close());
  return bus;
}

function startMemberProcess(namespace: string) {
  const assignments: number[][] = [];
  const options = JSON.stringify({ brokers: [sharedBroker()], namespace, topics: TOPICS });
  const child = startProcess(
    (built) => `
      import { openKafkaBus } from '${built('backends/kafka/kafka-bus.js')}';
      const bus = await openKafkaBus({ ...${options}, log: { info() {}, warn() {} } });
      const onAssignment = (partitions) => console.log(JSON.stringify(partitions));
      await bus.consume({ group: 'crawl', topics: ['links'], onAssignment, onDelivery() {}, onFailure: console.error });`,
    (line) => assignments.push(JSON.parse(line)),
  );
  return { child, assignments };
}

describe('a group on Kafka', () => {
  it('shares out the same partitions of all its topics, and redelivers only those that moved', async () => {
    const namespace = newNamespace();
    const topics = ['links', 'pages'];
    const bus = await worker(namespace);
    await bus.publish([...numbered('links', 0, 40), ...numbered('pages', 40, 80)]);
    const first = await join(bus, { topics });
    await eventually(() => first.texts().length).toBe(80);
    const early = [...first.deliveries];

    const second = await join(await worker(namespace), { topics });
    await eventually(() => [first.held().length, second.held()?.length]).toEqual([2, 2]);
    expect(first.assignments).not.toContainEqual([]);
    const moved = early
      .filter(({ partition }) => second.held().includes(partition))
      .flatMap(({ messages }) => messages);
    await eventually(() => second.messages().length).toBe(moved.length);

    // These commits come after the rebalance, and count only for the partitions that stayed.
    for (const delivery of early) delivery.commit();
    const committed = async () =>
      (await Promise.all(topics.map((topic) => bus.position('crawl', topic)))).reduce(
        (sum, each) => sum + each.committed,
        0,
      );
    await eventually(committed).toBe(80 - moved.length);

    await bus.publish(numbered('links', 80, 120));
    await eventually(() => first.texts().length + second.texts().length).toBe(120 + moved.length);
    expect(new Set(first.texts()).size).toBe(first.texts().length);
  });

  it('hands over on close, with nothing repeated', async () => {
    const namespace = newNamespace();
    const bus = await worker(namespace);
    const [first, second] = [
      await join(bus, { commits: true }),
      await join(await worker(namespace), { commits: true }),
    ];
    await eventually(() => [first.held()?.length, second.held()?.length]).toEqual([2, 2]);
    await bus.publish(numbered('links', 0, 40));
    await eventually(() => first.texts().length + second.texts().length).toBe(40);
    await first.consumer.close();
    await bus.publish(numbered('links', 40, 80));
    await eventually(() => new Set([...first.texts(), ...second.texts()]).size).toBe(80);
    expect(first.texts().length + second.texts().length).toBe(80);
  });

  it('gives a lighter member fewer partitions', async () => {
    const bus = await worker(newNamespace());
    const [light, heavy] = [await join(bus, { weight: 1 }), await join(bus, { weight: 3 })];
    await eventually(() => [light.held()?.length, heavy.held()?.length]).toEqual([1, 3]);
    await expect(join(bus, { weight: 0 })).rejects.toThrow('A weight must be above zero');
  });

  it("takes a frozen member's partitions, though paused for longer than a session, and tells it when it wakes", async () => {
    const namespace = newNamespace();
    const bus = await worker(namespace);
    const paused = await join(bus);
    paused.consumer.pause();
    const frozen = startMemberProcess(namespace);
    await eventually(() => [paused.held()?.length, frozen.assignments.at(-1)?.length]).toEqual([2, 2]);
    await bus.publish(numbered('links', 0, 40));

    frozen.child.kill('SIGSTOP');
    await Promise.all([sleep(SESSION_TIMEOUT_MS + 500), eventually(paused.held).toEqual([0, 1, 2, 3])]);
    expect(paused.assignments).not.toContainEqual([]);
    paused.consumer.resume();
    await eventually(() => paused.texts().length).toBe(40);

    frozen.child.kill('SIGCONT');
    await eventually(() => frozen.assignments.slice(-2).map(({ length }) => length)).toEqual([0, 2]);
  });
});
