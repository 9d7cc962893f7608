import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decide, startingState } from '../../control/controller.ts';
import { HostPace } from '../../control/host-pace.ts';
import { outcomeOf } from '../../control/outcome.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { reply } from '../support/virtual-crawl.ts';
import { failure, tooMany } from './sites.ts';

const settings = workerSettings.parse({}).control;
const between = (min, max) => fc.double({ min, max, noNaN: true });

test('no rate, answer or timing takes a host past its ceilings or its Crawl-delay', () => {
  const ceilings = fc.record({
    maxRate: fc.constantFrom(0.01, 0.5, 2, 7.3, 100, 5000),
    maxConnections: fc.integer({ min: 1, max: 6 }),
    crawlDelayMs: fc.constantFrom(0, 0, 100, 5000),
  });
  const row = fc.record({
    rate: fc.constantFrom(0.05, 3, 1e3, 1e9, Infinity),
    connections: fc.integer({ min: 1, max: 1000 }),
    decided_at: fc.nat(1e6),
    expires_at: fc.constantFrom(0, Infinity),
  });
  const step = fc.record({
    learnt: fc.option(row, { nil: undefined }),
    lateMs: fc.constantFrom(0, 0, 3, 40, 9000),
    endsOne: fc.boolean(),
    result: fc.constantFrom(reply(), reply(), reply(500), reply(503), tooMany(), failure('timeout')),
  });
  fc.assert(
    fc.property(ceilings, fc.array(step, { minLength: 40, maxLength: 120 }), (ceiling, steps) => {
      const pace = new HostPace();
      const open = [];
      let [now, lastStart, lastEnd] = [1000, -Infinity, -Infinity];
      for (const { learnt, lateMs, endsOne, result } of steps) {
        const limits = { ...ceiling, learnt, settings };
        now += lateMs;
        if (open.length > 0 && (endsOne || pace.readyAt(limits, now) === Infinity)) {
          pace.ended({ ...open.shift(), outcome: outcomeOf(result, now), attempt: 'first' }, now, settings);
          lastEnd = now;
          continue;
        }
        now = Math.max(now, pace.readyAt(limits, now));
        open.push({ startedAt: now, sentRate: pace.started(limits, now).sent_rate });
        expect(now).toBeLessThan(Infinity);
        expect(now).toBeGreaterThanOrEqual(lastStart + 1000 / ceiling.maxRate);
        expect(now).toBeGreaterThanOrEqual(lastEnd + ceiling.crawlDelayMs);
        expect(open.length).toBeLessThanOrEqual(ceiling.crawlDelayMs > 0 ? 1 : ceiling.maxConnections);
        lastStart = now;
      }
    }),
    { seed: 1, numRuns: 80 },
  );
});

const sampleOf = (state, now, { signal = 'served', latencyMs = 100, ...pacing }) => ({
  signal,
  startedAt: now - 1000,
  latencyMs: signal === 'served' ? latencyMs : undefined,
  pacing: {
    bound_by: 'other',
    rate: state.rate,
    connections: state.connections,
    max_rate: 40,
    max_connections: 6,
    sent_rate: state.rate,
    open: 1,
    own_delay_ms: 0,
    ...pacing,
  },
});

test('the controller stays within its bounds, raises only the limit that was binding, and names its reason', () => {
  const request = fc.record({
    signal: fc.constantFrom('served', 'served', 'served', 'served', 'refusal', 'strain', 'error', 'none'),
    latencyMs: fc.nat(5000),
    bound_by: fc.constantFrom('rate', 'connections', 'other'),
    sent_rate: between(0.01, 40),
    open: fc.integer({ min: 1, max: 6 }),
  });
  fc.assert(
    fc.property(fc.array(fc.array(request, { maxLength: 4 }), { minLength: 30, maxLength: 60 }), (windows) => {
      let before = startingState(settings);
      for (const [index, requests] of windows.entries()) {
        const now = (index + 1) * 2000;
        const samples = requests.map((fields) => sampleOf(before, now, fields));
        const { state, reason } = decide(before, samples, now, settings);
        const bounds = requests.map(({ bound_by }) => bound_by);
        expect(Object.values(state).every(Number.isFinite)).toBe(true);
        expect(state.rate >= settings.minRate && state.rate <= 40).toBe(true);
        expect(state.connections >= 1 && state.connections <= 6).toBe(true);
        if (state.rate > before.rate) expect(bounds).toContain('rate');
        if (state.connections > before.connections) expect(bounds).toContain('connections');
        if (state.rate !== before.rate || state.connections !== before.connections) expect(reason).toBeDefined();
        before = state;
      }
    }),
    { seed: 2, numRuns: 60 },
  );
});

test("latency that is the worker's own is not charged to the host", () => {
  const before = { ...startingState(settings), baseMs: 50 };
  const reasonWith = (own_delay_ms) =>
    decide(before, Array(8).fill(sampleOf(before, 2000, { latencyMs: 400, open: 2, own_delay_ms })), 2000, settings)
      .reason;
  expect([reasonWith(0), reasonWith(340)]).toEqual(['latency', undefined]);
});
