import { setImmediate as nextTurn } from 'node:timers/promises';
import { WeirError } from '../../support/errors.ts';
import type { Consumer, Subscription } from '../bus.ts';
import type { Mark } from './level-bus-format.ts';
import type { LevelLog } from './level-bus-log.ts';

interface Store {
  soon(): void;
  now(): Promise<void>;
}

/** The one member of a group. It takes its topics in turn, and sleeps when it has caught up. */
export class LevelConsumer implements Consumer {
  readonly #subscription: Subscription;
  readonly #store: Store;
  readonly #cursors: { log: LevelLog; next: Mark }[];
  #delivering?: Promise<void>;
  #isPaused = false;
  #hasFailed = false;
  #closed?: Promise<void>;

  constructor(logs: LevelLog[], subscription: Subscription, store: Store) {
    const { group } = subscription;
    if (logs.some(({ listeners }) => listeners.has(group))) {
      throw new WeirError(`The group ${group} already has its one member on the embedded bus.`);
    }
    this.#subscription = subscription;
    this.#store = store;
    this.#cursors = logs.map((log) => ({ log, next: log.committed(group) }));
    for (const log of logs) log.listeners.set(group, () => this.#wake());
    this.#delivering = this.#deliver(() => subscription.onAssignment([0]));
  }

  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    this.#isPaused = false;
    this.#wake();
  }

  close(): Promise<void> {
    this.#closed ??= Promise.resolve(this.#delivering).then(() => {
      for (const { log } of this.#cursors) log.listeners.delete(this.#subscription.group);
      return this.#store.now();
    });
    return this.#closed;
  }

  get #isFlowing(): boolean {
    return !this.#isPaused && !this.#hasFailed && !this.#closed;
  }

  #wake(): void {
    if (this.#isFlowing) this.#delivering ??= this.#deliver();
  }

  async #deliver(first?: () => void): Promise<void> {
    const behind = () => this.#cursors.filter(({ log, next }) => next.chunk < log.end.chunk);
    try {
      await nextTurn();
      if (!this.#closed) first?.();
      while (this.#isFlowing && behind().length > 0) {
        for (const cursor of behind()) {
          const { log } = cursor;
          const { messages, next } = await log.read(cursor.next);
          if (!this.#isFlowing) break;
          cursor.next = next;
          // The topic that was served goes last, so that a consumer which pauses at each delivery starves none.
          this.#cursors.push(...this.#cursors.splice(this.#cursors.indexOf(cursor), 1));
          this.#subscription.onDelivery({
            topic: log.name,
            partition: 0,
            messages,
            offsets: messages.map((_, index) => next.offset - messages.length + index),
            hasMore: next.chunk < log.end.chunk,
            commit: () => this.#commit(log, next),
          });
        }
        await nextTurn();
      }
    } catch (error) {
      this.#hasFailed = true;
      this.#subscription.onFailure(error as Error);
    } finally {
      this.#delivering = undefined;
    }
  }

  #commit(log: LevelLog, mark: Mark): void {
    if (this.#closed) return;
    log.commit(this.#subscription.group, mark);
    this.#store.soon();
  }
}
