import type { Window } from '../operators/event-time-window.ts';
import type { Fetch } from '../schemas/records/fetch.ts';
import type { HostWindow } from '../schemas/records/host-window.ts';
import { domainOf } from '../support/hosts.ts';
import { quantile } from './sample.ts';

const emptyWindow = (
  { key, start, end }: Window<unknown>,
  domain: string,
  source: HostWindow['source'],
): HostWindow => ({
  host: key,
  domain,
  source,
  window_start: start,
  window_end: end,
  requests: 0,
  refused: 0,
  errors: 0,
  causes: {},
  latency_p50_ms: 0,
  latency_p95_ms: 0,
  latency_p99_ms: 0,
  bytes: 0,
  kept: 0,
});

export const keptWindow = (window: Window<number>): HostWindow => ({
  ...emptyWindow(window, domainOf(window.key), 'verdicts'),
  kept: window.sum,
});

export function fetchWindow(window: Window<Fetch[]>): HostWindow {
  const summary = emptyWindow(window, window.sum[0]?.domain ?? '', 'fetches');
  const latencies: number[] = [];
  for (const { outcome, blame, reason, status, bytes, latency_ms } of window.sum) {
    summary.requests++;
    summary.bytes += bytes;
    if (blame === 'host') summary[outcome === 'refused' ? 'refused' : 'errors']++;
    if (blame !== 'none') summary.causes[reason] = (summary.causes[reason] ?? 0) + 1;
    if (status > 0) latencies.push(latency_ms);
  }
  latencies.sort((a, b) => a - b);
  summary.latency_p50_ms = quantile(latencies, 0.5);
  summary.latency_p95_ms = quantile(latencies, 0.95);
  summary.latency_p99_ms = quantile(latencies, 0.99);
  return summary;
}
