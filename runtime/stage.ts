import type { Observable } from 'rxjs';
import type { Batch, Output } from '../operators/map-batch.ts';
import type { Table } from '../operators/table.ts';
import type { Heartbeat } from '../schemas/records/heartbeat.ts';
import type { WorkerSettings } from '../schemas/settings/worker.ts';
import type { Topic } from '../schemas/topic.ts';
import type { StageContext } from './context.ts';

/** The streams that a stage is built from. Each ends when the stage is told to stop. */
export interface Input {
  from<Value>(topic: Topic<Value>): Observable<Batch<Value>>;
  /** It has caught up before the stage is built. */
  table<Value>(topic: Topic<Value>): Table<Value>;
  /** Gives the time, first after `firstMs`, which is one period by default. */
  every(periodMs: number, firstMs?: number): Observable<number>;
  /** The partitions that this worker holds, at each change. */
  assignment$: Observable<number[]>;
  /** Emits when the stage holds as much as it may, so that waiting to fill a batch would wait for nothing. */
  full$: Observable<void>;
  /** Emits while the worker waits for the stage to finish what it holds. */
  drain$: Observable<void>;
  /** Emits once, when the stage is told to stop. */
  stop$: Observable<void>;
}

export type CrawlLoad = Pick<Heartbeat, 'partitions' | 'open_requests' | 'active_hosts' | 'ready_hosts'>;

/** A stage's dataflow. */
export interface Topology {
  /** It must end after the inputs do, and hand each batch's receipt on once. The operators see to both. */
  output$: Observable<Output>;
  /** Called when every output has been published and redeemed. */
  close?(): Promise<unknown>;
  /** What the stage has in hand, for the worker's heartbeat. */
  load?(): CrawlLoad;
}

/** A node of the graph. The runner holds a stage to what it declares here. */
export interface Stage {
  /** Also the name of its consumer group. */
  name: string;
  reads: Topic<unknown>[];
  /** Any stage may write dead letters as well. */
  writes: Topic<unknown>[];
  /** The tables that it follows. Every stage has the jobs and their live settings, through its context. */
  tables?: Topic<unknown>[];
  /** The most values in one batch. */
  batchSize?: number;
  /** For a stage that should read only this share of what the worker's memory allows each stage. */
  readAheadShare?: number;
  /** How long its records may gather at the broker, for a stage that is in no hurry. */
  lingerMs?: number;
  /** It brings in new work, so a worker that stops does not wait for its input to run dry. */
  takesNewWork?: boolean;
  /** Whether a worker runs it, which by default it does. `isNamed` says that the user asked for this stage. */
  runsWith?(settings: WorkerSettings, isNamed: boolean): boolean;
  build(input: Input, context: StageContext): Topology | Promise<Topology>;
}
