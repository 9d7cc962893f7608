import { withGrace } from '../../support/grace.ts';
import type { Log } from '../../support/log.ts';
import type { Consumer, Subscription } from '../bus.ts';
import { busClosed } from '../bus-rules.ts';
import { type Cluster, findPartition } from './cluster.ts';
import { type Cursor, type Fetched, OutOfRange } from './fetch.ts';
import { typeOf } from './kafkajs.ts';
import { explainOutOfRange, warnOfUnreadGaps } from './lost-records.ts';
import { Membership, SESSION_TIMEOUT_MS } from './membership.ts';
import { offsetsOfGroup } from './offsets.ts';
import { Reader } from './reader.ts';

/** Also how soon a member learns of a rebalance. */
const HEARTBEAT_MS = 750;
const COMMIT_DELAY_MS = 100;
const LEAVE_GRACE_MS = 2000;

/** A partition that this member holds, and its progress there. It survives a rebalance that gives the partition back. */
interface Assignment extends Cursor {
  /** The end of the last delivery. Up to `next` there are then only markers, which nobody will commit. */
  delivered: number;
  /** What the stage has finished with. */
  done: number;
  /** What the broker has been told. */
  stored: number;
}

/** A member of a group. Its heartbeats and commits run beside the deliveries, and go on while those are paused. */
export class GroupConsumer implements Consumer {
  readonly #cluster: Cluster;
  readonly #subscription: Subscription;
  readonly #log: Log;
  readonly #topics: string[];
  readonly #membership: Membership;
  readonly #reader: Reader<Assignment>;
  readonly #running: Promise<void>;
  #assignments: Assignment[] = [];
  #mustJoin = true;
  #weight: number;
  #heartbeatDueAt = 0;
  #wake = () => {};
  #commitTimer?: NodeJS.Timeout;
  #isStopping = false;
  #closed?: Promise<void>;

  constructor(cluster: Cluster, subscription: Subscription, log: Log) {
    this.#log = log;
    this.#cluster = cluster;
    this.#subscription = subscription;
    this.#weight = subscription.weight ?? 1;
    this.#topics = subscription.topics.map((topic) => cluster.fullName(topic));
    this.#membership = new Membership(cluster, cluster.fullName(subscription.group));
    const onFailure = (error: Error) => void this.#fail(error);
    this.#reader = new Reader(
      cluster,
      { onFetched: (fetched) => this.#deliver(fetched), onFailure },
      subscription.lingerMs,
    );
    this.#running = this.#run().catch(onFailure);
  }

  pause(): void {
    this.#reader.pause();
  }

  resume(): void {
    this.#reader.resume();
  }

  reweigh(weight: number): void {
    if (weight === this.#weight) return;
    this.#weight = weight;
    this.#mustJoin = true;
    this.#wake();
  }

  close(): Promise<void> {
    this.#closed ??= this.#stop();
    return this.#closed;
  }

  async #stop(): Promise<void> {
    this.#isStopping = true;
    this.#reader.follow([]);
    this.#wake();
    // The last commit may have to wait for a rebalance, and that for a dead member's session.
    await withGrace(this.#running, LEAVE_GRACE_MS + (this.#unstored.length > 0 ? SESSION_TIMEOUT_MS : 0));
    this.#membership.close();
    clearTimeout(this.#commitTimer);
    await withGrace(this.#membership.leave(), LEAVE_GRACE_MS);
  }

  get #unstored(): Assignment[] {
    return this.#assignments.filter(({ done, stored }) => done > stored);
  }

  async #run(): Promise<void> {
    while (!this.#isStopping || this.#unstored.length > 0) {
      await this.#cluster.waitOut(`serve the group ${this.#membership.groupId}`, () =>
        this.#step().catch((error) => this.#recover(error)),
      );
      if (!this.#isStopping && !this.#mustJoin) await this.#rest();
    }
  }

  #rest(): Promise<void> {
    const restMs = Math.min(
      this.#heartbeatDueAt - performance.now(),
      this.#unstored.length > 0 ? COMMIT_DELAY_MS : Infinity,
    );
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.max(restMs, 0) + 1);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  async #step(): Promise<void> {
    if (this.#mustJoin) await this.#join();
    await this.#storeOffsets();
    if (this.#isStopping || performance.now() < this.#heartbeatDueAt) return;
    try {
      await this.#membership.heartbeat();
      this.#heartbeatDueAt = performance.now() + HEARTBEAT_MS;
    } catch (error) {
      // The last chance to spare a partition's next owner what is already done.
      if (typeOf(error) === 'REBALANCE_IN_PROGRESS') await this.#storeOffsets();
      throw error;
    }
  }

  #recover(error: unknown): void {
    const type = typeOf(error);
    const isEvicted = type === 'UNKNOWN_MEMBER_ID' || type === 'ILLEGAL_GENERATION';
    if (type === 'UNKNOWN_MEMBER_ID') this.#membership.forget();
    if (type === 'REBALANCE_IN_PROGRESS') this.#mustJoin = true;
    else if (isEvicted) this.#losePartitions();
    else if (this.#isStopping) throw busClosed();
    else {
      if (this.#membership.mayHaveExpired) this.#losePartitions();
      throw error;
    }
  }

  #losePartitions(): void {
    this.#mustJoin = true;
    if (this.#assignments.length > 0) this.#hold([], []);
  }

  async #join(): Promise<void> {
    const held = [...new Set(this.#assignments.map(({ partition }) => partition))];
    const weight = this.#weight;
    const partitions = await this.#membership.join(this.#topics, weight, held);
    const places = this.#topics
      .flatMap((topic) => this.#cluster.partitionsOf(topic))
      .filter(({ partition }) => partitions.includes(partition));
    const starts = await offsetsOfGroup(this.#cluster, this.#membership.groupId, places);
    warnOfUnreadGaps(this.#membership.groupId, starts, this.#log);
    const assignments = starts.map(({ offset, ...place }) => {
      const kept = findPartition(this.#assignments, place);
      if (kept && offset <= kept.done) return Object.assign(kept, { stored: Math.min(kept.stored, offset) });
      // Even the start is stored, so that a later member can tell if retention has passed it.
      return { ...place, next: offset, delivered: offset, done: offset, stored: -1 };
    });
    this.#mustJoin = weight !== this.#weight;
    this.#hold(partitions, assignments);
  }

  #hold(partitions: number[], assignments: Assignment[]): void {
    this.#assignments = assignments;
    if (this.#isStopping) return;
    this.#reader.follow(assignments);
    this.#subscription.onAssignment(partitions);
  }

  #deliver({ cursor: assignment, messages, offsets, next, hasMore }: Fetched<Assignment>): void {
    if (messages.length === 0) {
      if (assignment.done >= assignment.delivered) this.#markDone(assignment, next);
      return;
    }
    assignment.delivered = next;
    this.#subscription.onDelivery({
      topic: assignment.topic.slice(this.#cluster.namespace.length + 1),
      partition: assignment.partition,
      messages,
      offsets,
      hasMore,
      commit: () => this.#markDone(assignment, next === assignment.delivered ? assignment.next : next),
    });
  }

  #markDone(assignment: Assignment, offset: number): void {
    if (this.#isStopping || offset <= assignment.done) return;
    assignment.done = offset;
    this.#commitTimer ??= setTimeout(() => {
      this.#commitTimer = undefined;
      this.#wake();
    }, COMMIT_DELAY_MS);
  }

  async #storeOffsets(): Promise<void> {
    const offsets = this.#unstored.map((assignment) => ({ ...assignment, offset: assignment.done, assignment }));
    if (offsets.length === 0) return;
    await this.#membership.commit(offsets);
    for (const { assignment, offset } of offsets) assignment.stored = offset;
  }

  async #fail(error: Error): Promise<void> {
    this.#reader.follow([]);
    const failure =
      error instanceof OutOfRange
        ? await explainOutOfRange(this.#cluster, this.#membership.groupId, error).catch(() => error)
        : error;
    if (!this.#isStopping) this.#subscription.onFailure(failure);
  }
}
