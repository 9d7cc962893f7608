import { Registry } from 'prom-client';
import type { RecordBus } from '../backends/record-bus.ts';
import type { Reply } from './assets.ts';
import type { Figures } from './figures.ts';
import { fleetGauges } from './metrics/fleet.ts';
import { processMetrics } from './metrics/process.ts';
import type { Reachability } from './readiness.ts';

/**
 * Counters are this process's own, and add up over a fleet. Gauges named `weir_fleet_*` are read from the back ends,
 * and every process gives the same. No label holds a host, a URL or an address.
 */
export function createMetrics(records: RecordBus, figures: Figures, checkBackends: () => Promise<Reachability>) {
  const registry = new Registry();
  const counting = records.written$.subscribe(processMetrics(registry));
  const readFleet = fleetGauges(registry, figures, checkBackends);
  return {
    async render(): Promise<Reply> {
      await readFleet();
      return { type: registry.contentType, body: await registry.metrics() };
    },
    close: () => counting.unsubscribe(),
  };
}
