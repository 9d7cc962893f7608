import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { expect, onTestFinished } from 'vitest';
import type { Bus, Delivery, TopicSpec } from '../../backends/bus.ts';
import { type KafkaBusOptions, openKafkaBus } from '../../backends/kafka/kafka-bus.ts';
import { silentLog } from '../../support/log.ts';

export const TOPICS: TopicSpec[] = [
  { name: 'links', kind: 'log', readers: ['crawl'] },
  { name: 'pages', kind: 'log', readers: ['crawl', 'sink'] },
  { name: 'jobs', kind: 'table', readers: [] },
  { name: 'rates', kind: 'table', readers: [] },
];

export const newNamespace = () => `test${randomBytes(5).toString('hex')}`;

export function sharedBroker(): string {
  if (!process.env.WEIR_KAFKA) throw new Error('WEIR_KAFKA is not set. Run the tests with npm test.');
  return process.env.WEIR_KAFKA;
}

export const openKafka = (namespace: string, options: Partial<KafkaBusOptions> = {}) =>
  openKafkaBus({
    namespace,
    topics: TOPICS,
    partitions: 4,
    log: silentLog,
    security: {},
    ...options,
    brokers: options.brokers ?? [sharedBroker()],
  });

export const eventually = <Value>(read: () => Value) => expect.poll(read, { timeout: 60_000, interval: 20 });

export const message = (topic: string, key: string | null, text: string | null) => ({
  topic,
  key,
  value: text === null ? null : Buffer.from(text),
});

export const numbered = (topic: string, from: number, to: number) =>
  Array.from({ length: to - from }, (_, index) => message(topic, `key${from + index}`, `${from + index}`));

export function recordingLog() {
  const lines: string[] = [];
  const write = (line: string) => void lines.push(line);
  return { lines, log: { ...silentLog, info: write, warn: write, error: write } };
}

/** A member of a group that keeps all that it is told. */
export async function join(bus: Bus, { group = 'crawl', topics = ['links'], commits = false, weight = 1 } = {}) {
  const deliveries: Delivery[] = [];
  const assignments: number[][] = [];
  const failures: Error[] = [];
  const consumer = await bus.consume({
    group,
    topics,
    weight,
    onDelivery(delivery) {
      if (!assignments.at(-1)?.includes(delivery.partition)) throw new Error('A delivery came with no assignment.');
      deliveries.push(delivery);
      if (commits) delivery.commit();
    },
    onAssignment: (partitions) => assignments.push(partitions),
    onFailure: (error) => failures.push(error),
  });
  const messages = () => deliveries.flatMap((delivery) => delivery.messages);
  const texts = () => messages().map(({ value }) => String(value));
  return { consumer, deliveries, assignments, failures, messages, texts, held: () => assignments.at(-1) };
}

/** Runs a module in a process that the test can kill or freeze. `built(path)` is the URL of a file in dist/. */
export function startProcess(source: (built: (path: string) => string) => string, onLine: (line: string) => void) {
  const built = (path: string) => new URL(`../../dist/${path}`, import.meta.url).href;
  const child = spawn(process.execPath, ['--input-type=module', '-e', source(built)], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  createInterface(child.stdout).on('line', onLine);
  return child;
}
