import { array, double, int, record, string, timestamp, type ValueOf } from '../avro.ts';

export const heartbeat = record('Heartbeat', {
  worker: string,
  version: string,
  stages: array(string),
  /** The frontier partitions that it holds. */
  partitions: array(int),
  open_requests: int,
  active_hosts: int,
  /** Hosts that could be fetched now, but for the worker's capacity. */
  ready_hosts: int,
  cpu_cores: double,
  /** From 0 to 1: the busier of its main thread and its cores. */
  load: double,
  /** Its share of the partitions, against the other workers' weights. */
  weight: double,
  memory_mb: int,
  started_at: timestamp,
  sent_at: timestamp,
});

export type Heartbeat = ValueOf<typeof heartbeat>;
