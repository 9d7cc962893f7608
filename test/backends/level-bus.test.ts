import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { ClassicLevel } from 'classic-level';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openLevelBus } from '../../backends/level/level-bus.ts';
import { eventually, join, message, numbered, startProcess, TOPICS } from './bus-kit.ts';

const ENCODINGS = { keyEncoding: 'buffer', valueEncoding: 'buffer' };
const MEMORY_LIMIT = 8 * 2 ** 30;

async function start(folder = mkdtempSync(`${tmpdir()}/weir-bus-`)) {
  const db = new ClassicLevel<Buffer, Buffer>(folder, ENCODINGS);
  const bus = await openLevelBus(db, TOPICS, MEMORY_LIMIT);
  onTestFinished(async () => {
    await bus.close();
    await db.close();
    rmSync(folder, { recursive: true });
  });
  const chunksStored = async () => (await db.keys().all()).filter((key) => String(key).startsWith('bl')).length;
  return { db, bus, chunksStored };
}

describe('the embedded bus', () => {
  it('trims what every reader has committed, and counts on from there after a restart', async () => {
    const { db, bus, chunksStored } = await start();
    await bus.publish(numbered('pages', 0, 10));
    await bus.publish(numbered('pages', 10, 20));
    const crawl = await join(bus, { topics: ['pages'], commits: true });
    await eventually(() => crawl.texts().length).toBe(20);
    await crawl.consumer.close();
    expect(await chunksStored()).toBe(2);
    await join(bus, { group: 'sink', topics: ['pages'], commits: true });
    await eventually(chunksStored).toBe(0);
    await bus.close();

    const again = await openLevelBus(db, TOPICS);
    await again.publish(numbered('pages', 20, 21));
    expect(await again.position('sink', 'pages')).toEqual({ end: 21, committed: 20 });
    expect((await db.keys().all()).map((key) => String(key)[0])).toEqual(Array(4).fill('b'));
  });

  it("delivers one large publish, such as a sitemap's links, in order and a little at a time", async () => {
    const { bus } = await start();
    await bus.publish(Array.from({ length: 20_000 }, (_, index) => message('links', 'k', `${index}`.padEnd(200))));
    const crawl = await join(bus);
    await eventually(() => crawl.messages().length).toBe(20_000);
    expect(crawl.texts().map(Number)).toEqual([...Array(20_000).keys()]);
    expect(Math.max(...crawl.deliveries.map(({ messages }) => messages.length))).toBeLessThan(4000);
  });

  it('serves a consumer that keeps up from memory, and one that is far behind from disk', async () => {
    const { db, bus } = await start();
    const reads = vi.spyOn(db, 'get');
    const crawl = await join(bus, { topics: ['pages'], commits: true });
    for (let index = 0; index < 24; index++) {
      await bus.publish([message('pages', 'k', `${index}`.padEnd(1_000_000))]);
      await eventually(() => crawl.messages().length).toBe(index + 1);
    }
    expect(reads).not.toHaveBeenCalled();
    const sink = await join(bus, { group: 'sink', topics: ['pages'] });
    await eventually(() => sink.messages().length).toBe(24);
    expect(sink.texts().map(Number)).toEqual([...Array(24).keys()]);
    expect(reads).toHaveBeenCalledTimes(8);
  });

  it('takes nothing more after a write has failed', async () => {
    const { db, bus } = await start();
    vi.spyOn(db, 'batch').mockRejectedValueOnce(new Error('No space left on device'));
    await expect(bus.publish(numbered('links', 0, 1))).rejects.toThrow('There is no room left');
    await expect(bus.publish(numbered('links', 1, 2))).rejects.toThrow('There is no room left');
    expect(await bus.position('crawl', 'links')).toEqual({ end: 0, committed: 0 });
  });

  it('keeps every acknowledged publish, whole, through SIGKILL', async () => {
    const folder = mkdtempSync(`${tmpdir()}/weir-bus-`);
    let acknowledged = 0;
    const child = startProcess(
      (built) => `
        import { ClassicLevel } from 'classic-level';
        import { openLevelBus } from '${built('backends/level/level-bus.js')}';
        const db = new ClassicLevel(${JSON.stringify(folder)}, ${JSON.stringify(ENCODINGS)});
        const bus = await openLevelBus(db, ${JSON.stringify(TOPICS)});
        await bus.consume({ group: 'crawl', topics: ['links'], onAssignment() {}, onDelivery: ({ commit }) => commit() });
        for (let count = 1; ; count++) {
          await bus.publish(['links', 'pages'].map((topic) => ({ topic, key: null, value: Buffer.from(String(count)) })));
          console.log(count);
        }`,
      (line) => {
        acknowledged = Number(line);
        if (acknowledged === 500) child.kill('SIGKILL');
      },
    );
    await once(child, 'close');

    const { bus } = await start(folder);
    const { end, committed } = await bus.position('crawl', 'links');
    expect(end).toBeGreaterThanOrEqual(Math.max(acknowledged, 500));
    expect(committed).toBeGreaterThan(0);
    const counts = Array.from({ length: end }, (_, index) => `${index + 1}`);
    await eventually((await join(bus, { group: 'sink', topics: ['pages'] })).texts).toEqual(counts);
    await eventually((await join(bus)).texts).toEqual(counts.slice(committed));
  });
});
