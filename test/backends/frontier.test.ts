import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { FencedError } from '../../backends/frontier.ts';
import { candidate, fingerprintOf, range, spillingStore, stores } from './stores.ts';

const HOUR_MS = 3_600_000;
const QUEUE = { group: 'ready/job', origin: 'https://a.test' };
const orders = (entries) => entries.map((entry) => entry.order);

describe.each(Object.entries({ ...stores, 'Redis, spilling to ClickHouse': spillingStore }))(
  'Frontier on %s',
  (_, create) => {
    async function start() {
      const open = create();
      const opened = await open();
      return { ...opened, open, lease: await opened.frontier.acquire(0, HOUR_MS) };
    }

    test('leases a partition to one holder at a time, with rising epochs', async () => {
      const { frontier, lease } = await start();
      expect(await frontier.acquire(0, HOUR_MS)).toBeUndefined();
      expect(await frontier.acquire(70_000, HOUR_MS)).toMatchObject({ partition: 70_000 });
      await frontier.release(lease);
      expect(await frontier.renew([lease], HOUR_MS)).toEqual([false]);
      const next = await frontier.acquire(0, HOUR_MS);
      expect(next.epoch).toBeGreaterThan(lease.epoch);
      await frontier.release(lease);
      expect(await frontier.renew([lease, next], HOUR_MS)).toEqual([false, true]);
    });

    test('revives a lease that only expired', async () => {
      const { frontier, lease } = await start();
      await frontier.renew([lease], 0);
      expect(await frontier.admit(lease, [candidate(1)])).toEqual([true]);
      expect(await frontier.renew([lease], HOUR_MS)).toEqual([true]);
      expect(await frontier.acquire(0, HOUR_MS)).toBeUndefined();
    });

    test('fences every write of a lease that was taken over, and no other call', async () => {
      const { frontier, lease } = await start();
      await frontier.renew([lease], 5);
      const next = await vi.waitUntil(() => frontier.acquire(0, HOUR_MS), 10_000);
      const outcomes = await Promise.allSettled([
        frontier.admit(
          lease,
          range(20).map((id) => candidate(id)),
        ),
        frontier.apply(lease, { put: [candidate(2).entry], seen: [2n], notes: { a: 'b' }, counts: { n: 1 } }),
        frontier.share(lease, 'pages', 5, 10),
        frontier.share(next, 'pages', 10, 10),
      ]);
      const fenced = { status: 'rejected', reason: expect.any(FencedError) };
      expect(outcomes).toEqual([fenced, fenced, fenced, { status: 'fulfilled', value: 10 }]);
      expect(await frontier.totals()).toEqual({ groups: {}, counters: {} });
      expect(await frontier.hasSeen(0, [fingerprintOf(1), fingerprintOf(19), 2n])).toEqual([false, false, false]);
      expect(await frontier.notes(0, ['a'])).toEqual([null]);
    });

    test("stores a candidate's mark only if it queues the candidate", async () => {
      const { frontier, lease } = await start();
      const marked = [-7n, 8n].map((mark) => ({ ...candidate(1), mark }));
      expect(await frontier.admit(lease, [...marked, candidate(2)])).toEqual([true, false, true]);
      expect(await frontier.hasSeen(0, [-7n, 8n])).toEqual([true, false]);
    });

    test('admits each fingerprint once in each partition', async () => {
      const { frontier, lease } = await start();
      expect(await frontier.admit(lease, [])).toEqual([]);
      expect(
        await frontier.admit(
          lease,
          [2, 1, 2].map((id) => candidate(id)),
        ),
      ).toEqual([true, true, false]);
      expect(
        await frontier.admit(
          lease,
          [1, 3].map((id) => candidate(id)),
        ),
      ).toEqual([false, true]);
      expect(await frontier.admit(await frontier.acquire(1, HOUR_MS), [candidate(1)])).toEqual([true]);
      expect(await frontier.queues(0)).toEqual([{ ...QUEUE, size: 3 }]);
      expect((await frontier.totals()).groups).toEqual({ 'ready/job': 4 });
    });

    test('keeps the seen set exact as it grows, to the last bit', async () => {
      const { frontier, lease } = await start();
      const edges = [0n, -1n, 1n, 2n ** 63n - 1n, -(2n ** 63n), 2n ** 53n + 1n];
      const seen = [...edges, ...range(20_000).map(fingerprintOf)];
      await frontier.apply(lease, { seen });
      expect(await frontier.hasSeen(0, seen)).not.toContain(false);
      expect(
        await frontier.hasSeen(
          0,
          seen.map((fingerprint) => fingerprint ^ 4n),
        ),
      ).not.toContain(true);
    });

    test('keeps orders, payloads and names exactly', async () => {
      const { frontier, lease } = await start();
      const queue = { group: 'retry/作业:{1}', origin: '' };
      const payloads = [Buffer.alloc(0), Buffer.of(0, 255, 13, 10), Buffer.of(0, 255, 13, 10), Buffer.alloc(70_000, 7)];
      const entries = [0, 2 ** 32, 2 ** 53 - 2, 2 ** 53 - 1].map((order, i) => ({
        ...queue,
        order,
        payload: payloads[i],
      }));
      await frontier.apply(lease, { put: [entries[2], entries[0], { ...entries[0], origin: 'a' }] });
      await frontier.admit(
        lease,
        [3, 1].map((index) => ({ fingerprint: BigInt(index), entry: entries[index] })),
      );
      expect(await frontier.peek(0, queue, 10)).toEqual(entries);
      expect(await frontier.peek(0, queue, 1, 0)).toEqual([entries[1]]);
      expect(await frontier.peek(0, queue, 10, 2 ** 53 - 2)).toEqual([entries[3]]);
      expect(await frontier.peek(0, queue, 10, 2 ** 53 - 1)).toEqual([]);
      expect(await frontier.peek(1, queue, 10)).toEqual([]);
    });

    test('applies notes and counters, and leaves out zeros', async () => {
      const { frontier, lease } = await start();
      await frontier.apply(lease, { notes: { a: '甲', b: '', c: 'x' }, counts: { pages: 2, bytes: 2 ** 50, none: 0 } });
      await frontier.apply(lease, { notes: { c: null }, counts: { bytes: 1 } });
      await frontier.apply(await frontier.acquire(1, HOUR_MS), { counts: { pages: -2 } });
      await expect(frontier.apply(lease, { notes: { a: null }, counts: { pages: Number.NaN } })).rejects.toThrow(
        'finite',
      );
      expect(await frontier.notes(0, ['c', 'a', 'b', 'd'])).toEqual([null, '甲', '', null]);
      expect(await frontier.counters(0)).toEqual({ pages: 2, bytes: 2 ** 50 + 1 });
      expect((await frontier.totals()).counters).toEqual({ bytes: 2 ** 50 + 1 });
    });

    test('shares a budget between partitions', async () => {
      const { frontier, lease } = await start();
      const other = await frontier.acquire(1, HOUR_MS);
      expect(await frontier.share(lease, 'pages', 70, 100)).toBe(70);
      expect(await frontier.share(other, 'pages', 70, 100)).toBe(30);
      expect(await frontier.share(other, 'bytes', 70, Infinity)).toBe(70);
      expect(await frontier.share(lease, 'pages', 10, 100)).toBe(10);
      expect(await frontier.share(other, 'pages', 200, 100)).toBe(90);
      expect(await frontier.share(lease, 'pages', 10, 50)).toBe(0);
    });

    test('takes overlapping calls in order', async () => {
      const { frontier, lease } = await start();
      const { entry, fingerprint } = candidate(1);
      const answers = await Promise.all([
        frontier.hasSeen(0, [fingerprint]),
        frontier.admit(lease, [candidate(1)]),
        frontier.peek(0, QUEUE, 5),
        frontier.admit(lease, [candidate(1)]),
        frontier.apply(lease, { remove: [entry], notes: { a: 'b' } }),
        frontier.notes(0, ['a']),
        frontier.peek(0, QUEUE, 5),
        frontier.queues(0),
      ]);
      expect(answers).toEqual([[false], [true], [entry], [false], undefined, ['b'], [], []]);
    });

    test('keeps everything for the next process', async () => {
      const { frontier, lease, close, open } = await start();
      await frontier.admit(
        lease,
        range(30).map((id) => candidate(id)),
      );
      await frontier.apply(lease, { remove: [candidate(0).entry], notes: { a: 'b' }, counts: { pages: 1 } });
      await frontier.share(lease, 'pages', 7, 10);
      await frontier.release(lease);
      await close();

      const next = (await open()).frontier;
      expect(await next.totals()).toEqual({ groups: { 'ready/job': 29 }, counters: { pages: 1 } });
      const nextLease = await next.acquire(0, HOUR_MS);
      expect(nextLease.epoch).toBeGreaterThan(lease.epoch);
      expect(await next.queues(0)).toEqual([{ ...QUEUE, size: 29 }]);
      expect(orders(await next.peek(0, QUEUE, 64))).toEqual(range(29, 1));
      expect(await next.admit(nextLease, [candidate(0), candidate(29)])).toEqual([false, false]);
      expect(await next.notes(0, ['a'])).toEqual(['b']);
      expect(await next.share(await next.acquire(1, HOUR_MS), 'pages', 7, 10)).toBe(3);
    });

    test('refuses another partition count', async () => {
      const { store } = await start();
      await store.pinPartitions(32);
      await store.pinPartitions(32);
      await expect(store.pinPartitions(8)).rejects.toThrow('32 partitions, but the bus has 8');
    });

    test('agrees with a model over random admissions, removals and retries', async () => {
      const { frontier } = await start();
      const origins = ['https://a.test', 'https://a.test.b', 'https://a.test:8'];
      const step = fc.record({
        ids: fc.array(fc.nat(200), { maxLength: 25 }),
        origin: fc.constantFrom(...origins),
        settle: fc.nat(12),
      });
      let partition = 0;
      const property = fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 12 }), async (steps) => {
        const lease = await frontier.acquire(++partition, HOUR_MS);
        const seen = new Set();
        const queued = new Map(origins.map((origin) => [origin, new Set()]));
        const retries = [];
        for (const { ids, origin, settle } of steps) {
          const queue = queued.get(origin);
          const expected = ids.map((id) => !seen.has(id) && Boolean(seen.add(id) && queue.add(id)));
          expect(
            await frontier.admit(
              lease,
              ids.map((id) => candidate(id, origin)),
            ),
          ).toEqual(expected);
          const remove = await frontier.peek(partition, { ...QUEUE, origin }, settle);
          expect(remove).toHaveLength(Math.min(settle, queue.size));
          for (const entry of remove) expect(queue.delete(entry.order)).toBe(true);
          const put = remove.map((entry) => ({ ...entry, group: 'retry/job', origin: '' }));
          await frontier.apply(lease, { remove, put });
          retries.push(...orders(put));
        }
        const sizes = new Map((await frontier.queues(partition)).map(({ origin, size }) => [origin, size]));
        const sorted = (ids) => [...ids].sort((a, b) => a - b);
        for (const [origin, queue] of queued) {
          expect(sizes.get(origin)).toBe(queue.size || undefined);
          expect(orders(await frontier.peek(partition, { ...QUEUE, origin }, 300))).toEqual(sorted(queue));
        }
        expect(orders(await frontier.peek(partition, { group: 'retry/job', origin: '' }, 300))).toEqual(
          sorted(retries),
        );
      });
      await fc.assert(property, { seed: 7, numRuns: 20 });
    });
  },
);
