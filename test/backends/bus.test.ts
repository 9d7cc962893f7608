import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { ClassicLevel } from 'classic-level';
import { describe, expect, it, onTestFinished } from 'vitest';
import { type Bus, MAX_MESSAGE_BYTES, type Message } from '../../backends/bus.ts';
import { openLevelBus } from '../../backends/level/level-bus.ts';
import { partitionOf } from '../../backends/partitioner.ts';
import { eventually, join, message, newNamespace, numbered, openKafka, TOPICS } from './bus-kit.ts';

/** Each makes empty storage, and gives a way to open a bus on it, again and again. */
const implementations: Record<string, () => () => Promise<Bus>> = {
  Kafka() {
    const namespace = newNamespace();
    return () => openKafka(namespace);
  },
  LevelDB() {
    const folder = mkdtempSync(`${tmpdir()}/weir-bus-`);
    const db = new ClassicLevel<Buffer, Buffer>(folder, { keyEncoding: 'buffer', valueEncoding: 'buffer' });
    onTestFinished(() => db.close().then(() => rmSync(folder, { recursive: true })));
    return () => openLevelBus(db, TOPICS);
  },
};

const rows = (messages: Message[]) => messages.map(({ key, value }) => `${key}=${value}`);

describe.each(Object.entries(implementations))('the bus on %s', (_, makeStorage) => {
  async function start() {
    const open = makeStorage();
    const reopen = async () => {
      const bus = await open();
      onTestFinished(() => bus.close());
      return bus;
    };
    return { bus: await reopen(), reopen };
  }

  it('gives a new group everything, in the partition of its key', async () => {
    const { bus } = await start();
    await bus.publish([...numbered('links', 0, 50), ...numbered('pages', 50, 100)]);
    const member = await join(bus, { topics: ['links', 'pages'] });
    await eventually(() => member.texts().length).toBe(100);
    expect(member.held()).toEqual([...Array(bus.partitions).keys()]);
    expect(new Set(member.texts()).size).toBe(100);
    for (const { topic, partition, messages } of member.deliveries) {
      for (const { key, value } of messages) {
        expect([topic, partition]).toEqual([Number(value) < 50 ? 'links' : 'pages', partitionOf(key, bus.partitions)]);
      }
    }
  });

  it('keeps the order of publishes that overlap', async () => {
    const { bus } = await start();
    const member = await join(bus);
    const texts = Array.from({ length: 300 }, (_, index) => `${index}`.padEnd(index % 10 ? 1 : 200_000));
    const publishes = [];
    for (const [index, text] of texts.entries()) {
      publishes.push(bus.publish([message('links', 'one key', text)]));
      if (index % 40 === 0) await sleep(1);
    }
    await Promise.all(publishes);
    await eventually(() => member.messages().length).toBe(300);
    expect(member.texts().map(Number)).toEqual(texts.map(Number));
  });

  it('tells null from empty, and keeps any text in a key', async () => {
    const { bus } = await start();
    const sent = [message('links', null, 'a'), message('links', '', ''), message('links', '例え\0😀', null)];
    await bus.publish([]);
    await bus.publish(sent);
    const member = await join(bus);
    await eventually(() => member.messages().length).toBe(3);
    for (const { key, value } of sent) expect(member.messages()).toContainEqual({ key, value });
  });

  it('carries the largest message, and refuses whole a publish with a larger one', async () => {
    const { bus } = await start();
    const value = randomBytes(MAX_MESSAGE_BYTES);
    const tooLarge = { topic: 'links', key: 'k', value: Buffer.alloc(MAX_MESSAGE_BYTES + 1) };
    await expect(bus.publish([message('links', 'k', 'no'), tooLarge])).rejects.toThrow(/for links is over the limit/);
    await bus.publish([
      message('links', 'k', 'before'),
      { topic: 'links', key: 'k', value },
      message('links', 'k', 'after'),
    ]);
    const member = await join(bus);
    await eventually(() => member.messages().length).toBe(3);
    expect(member.messages().map((each) => each.value.length)).toEqual([6, MAX_MESSAGE_BYTES, 5]);
    expect(member.messages()[1].value.equals(value)).toBe(true);
  });

  it('resumes after what was committed, and each group on its own', async () => {
    const { bus, reopen } = await start();
    const member = await join(bus, { topics: ['pages'] });
    for (const [index, text] of ['a', 'b', 'c'].entries()) {
      await bus.publish([message('pages', 'k', text)]);
      await eventually(() => member.deliveries.length).toBe(index + 1);
    }
    member.deliveries[1].commit();
    member.deliveries[0].commit();
    await bus.close();

    const again = await reopen();
    expect(await again.position('crawl', 'pages')).toEqual({ end: 3, committed: 2 });
    await eventually((await join(again, { topics: ['pages'] })).texts).toEqual(['c']);
    await eventually((await join(again, { group: 'sink', topics: ['pages'] })).texts).toEqual(['a', 'b', 'c']);
  });

  it('shows lag until a commit, which needs no close', async () => {
    const { bus } = await start();
    expect(await bus.position('crawl', 'links')).toEqual({ end: 0, committed: 0 });
    await bus.publish([...numbered('links', 0, 20), ...numbered('pages', 0, 5)]);
    const member = await join(bus);
    await eventually(() => member.texts().length).toBe(20);
    expect(await bus.position('crawl', 'links')).toEqual({ end: 20, committed: 0 });
    for (const delivery of member.deliveries) delivery.commit();
    await eventually(() => Promise.all([bus.position('crawl', 'links'), bus.position('sink', 'pages')])).toEqual([
      { end: 20, committed: 20 },
      { end: 5, committed: 0 },
    ]);
  });

  it('delivers nothing while paused, and the rest on resume', async () => {
    const { bus } = await start();
    const member = await join(bus);
    const witness = await join(bus, { group: 'witness' });
    await eventually(() => member.held() && witness.held()).toBeDefined();
    member.consumer.pause();
    await bus.publish(numbered('links', 0, 20));
    await eventually(() => witness.texts().length).toBe(20);
    await sleep(100);
    expect(member.deliveries).toEqual([]);
    member.consumer.resume();
    await eventually(() => member.texts().sort()).toEqual(witness.texts().sort());
  });

  it('ignores a commit after the consumer has closed', async () => {
    const { bus } = await start();
    await bus.publish([message('links', 'k', 'a')]);
    const first = await join(bus);
    await eventually(first.texts).toEqual(['a']);
    await first.consumer.close();
    first.deliveries[0].commit();
    await eventually((await join(bus)).texts).toEqual(['a']);
    expect(await bus.position('crawl', 'links')).toEqual({ end: 1, committed: 0 });
  });

  it("reports a consumer's own exception as its failure", async () => {
    const { bus } = await start();
    await bus.publish([message('links', 'k', 'a')]);
    const failure = await new Promise((onFailure) => {
      const onDelivery = () => {
        throw new Error('broken stage');
      };
      bus.consume({ group: 'crawl', topics: ['links'], onDelivery, onAssignment() {}, onFailure });
    });
    expect(failure).toEqual(new Error('broken stage'));
  });

  it('reads the latest value of each key of a table', async () => {
    const { bus, reopen } = await start();
    expect(await bus.readTable('jobs')).toEqual([]);
    await bus.publish([message('jobs', 'a', '1'), message('jobs', 'b', '1'), message('rates', 'a', 'other')]);
    await bus.publish([message('jobs', 'a', '2'), message('jobs', 'b', null), message('jobs', 'c', '')]);
    await bus.close();
    expect(rows(await (await reopen()).readTable('jobs')).sort()).toEqual(['a=2', 'c=']);
  });

  it('follows tables from their present state until stopped', async () => {
    const { bus } = await start();
    await bus.publish([message('jobs', 'a', '0'), message('jobs', 'a', '1')]);
    const [first, second, rates]: string[][] = [[], [], []];
    const stop = await bus.followTable('jobs', (messages) => first.push(...rows(messages)));
    expect(first).toEqual(['a=1']);
    await bus.followTable('jobs', (messages) => second.push(...rows(messages)));
    await bus.followTable('rates', (messages) => rates.push(...rows(messages)));
    await bus.publish([message('jobs', 'a', null), message('rates', 'r', '1')]);
    await eventually(() => first).toEqual(['a=1', 'a=null']);
    await stop();
    await bus.publish([message('jobs', 'b', '1'), message('rates', 'r', '2')]);
    await eventually(() => [second, rates]).toEqual([
      ['a=1', 'a=null', 'b=1'],
      ['r=1', 'r=2'],
    ]);
    expect(first).toEqual(['a=1', 'a=null']);
  });

  it('finishes publishes on close, and refuses later ones', async () => {
    const { bus, reopen } = await start();
    const published = bus.publish(numbered('links', 0, 10));
    await bus.close();
    await published;
    await expect(bus.publish(numbered('links', 0, 1))).rejects.toThrow('The bus is closed.');
    expect((await (await reopen()).position('crawl', 'links')).end).toBe(10);
  });

  it('names a topic that is used wrongly', async () => {
    const { bus } = await start();
    await expect(bus.publish([message('nowhere', 'k', 'a')])).rejects.toThrow('no topic named nowhere');
    await expect(bus.publish([message('jobs', null, 'a')])).rejects.toThrow('table jobs has no key');
    await expect(bus.readTable('links')).rejects.toThrow('no table named links');
    await expect(join(bus, { topics: ['jobs'] })).rejects.toThrow('no log named jobs');
  });
});
