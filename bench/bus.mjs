// npm run build && npm run -s services -- node bench/bus.mjs
// What the bus costs the process that uses it, beside kafkajs's own producer and consumer on the same broker.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClassicLevel } from 'classic-level';
import kafkajs from 'kafkajs';
import { openKafkaBus } from '../dist/backends/kafka/kafka-bus.js';
import { openLevelBus } from '../dist/backends/level/level-bus.js';
import { silentLog } from '../dist/support/log.js';

if (!process.env.WEIR_KAFKA) throw new Error('Run this under npm run services.');
const brokers = process.env.WEIR_KAFKA.split(',');
const namespace = `bench${randomBytes(4).toString('hex')}`;

const LOADS = [
  { name: 'links of 120 B', bytes: 120, perPublish: 500, publishes: 400 },
  { name: 'pages of 20 KB', bytes: 20_000, perPublish: 20, publishes: 300 },
];
const named = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);
const logs = named('log', 7);
const tables = named('table', 5);
const topics = [
  ...[...logs, 'plain'].map((name) => ({ name, kind: 'log', readers: [name] })),
  ...tables.map((name) => ({ name, kind: 'table', readers: [] })),
];

function startCpuClock() {
  const start = process.cpuUsage();
  return () => Object.values(process.cpuUsage(start)).reduce((user, system) => user + system);
}

/** Counts what arrives, and lets one caller wait for a number more. */
function makeCounter() {
  let awaited = 0;
  let reached = () => {};
  return {
    add(count) {
      awaited -= count;
      if (awaited === 0) reached();
    },
    expect: (count) =>
      new Promise((resolve) => {
        [awaited, reached] = [count, resolve];
      }),
  };
}

/** A worker's use of the bus: seven groups and five tables. */
async function startWorker(bus) {
  const counter = makeCounter();
  const onDelivery = ({ messages, commit }) => {
    commit();
    counter.add(messages.length);
  };
  const join = (name) =>
    new Promise((onAssignment, onFailure) =>
      bus.consume({ group: name, topics: [name], onDelivery, onAssignment, onFailure }),
    );
  await Promise.all([...logs.map(join), ...tables.map((name) => bus.followTable(name, () => {}))]);
  return { counter, publish: (messages) => bus.publish(messages), close: () => bus.close() };
}

async function startPlainKafkajs() {
  const kafka = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING });
  const topic = `${namespace}.plain`;
  const counter = makeCounter();
  const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
  const consumer = kafka.consumer({ groupId: topic, maxWaitTimeInMs: 500 });
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({ eachBatch: async ({ batch }) => counter.add(batch.messages.length) });
  const close = () => Promise.all([producer.disconnect(), consumer.disconnect()]);
  return { counter, publish: (messages) => producer.send({ topic, messages }), close };
}

async function measure({ counter, publish, close }) {
  const figures = {};
  const carry = (messages, times) => {
    const publishAll = async () => {
      for (let time = 0; time < times; time++) await publish(messages);
    };
    return Promise.all([counter.expect(messages.length * times), publishAll()]);
  };
  for (const { name, bytes, perPublish, publishes } of LOADS) {
    const messages = named('site', perPublish).map((key) => ({ topic: logs[0], key, value: randomBytes(bytes) }));
    await carry(messages, publishes / 10);
    const cpuMicros = startCpuClock();
    await carry(messages, publishes);
    figures[`${name}, CPU µs each`] = cpuMicros() / (perPublish * publishes);
  }
  const latencies = [];
  while (latencies.length < 101) {
    const start = performance.now();
    await carry([{ topic: logs[0], key: 'key', value: Buffer.of(1) }], 1);
    latencies.push(performance.now() - start);
  }
  figures['median delivery, ms'] = latencies.sort((a, b) => a - b)[50];
  await sleep(2000);
  const cpuMicros = startCpuClock();
  await sleep(4000);
  figures['idle, % of a core'] = cpuMicros() / 40_000;
  await close();
  return Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(1))]));
}

const openKafka = () => openKafkaBus({ brokers, namespace, topics, log: silentLog });
const folder = mkdtempSync(`${tmpdir()}/weir-bench-`);
const db = new ClassicLevel(folder, { keyEncoding: 'buffer', valueEncoding: 'buffer' });
console.table({
  'Kafka bus': await measure(await startWorker(await openKafka())),
  'kafkajs, one group': await measure(await startPlainKafkajs()),
  'embedded bus': await measure(await startWorker(await openLevelBus(db, topics))),
});
await db.close();
rmSync(folder, { recursive: true });

const start = performance.now();
const worker = await startWorker(await openKafka());
const started = performance.now();
await worker.close();
console.log(
  `A worker joins Kafka in ${Math.round(started - start)} ms and leaves in ${Math.round(performance.now() - started)} ms.`,
);
