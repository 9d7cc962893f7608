import { merge, ReplaySubject, Subject } from 'rxjs';
import { onTestFinished, vi } from 'vitest';

export const START = Date.UTC(2026, 0, 1);

/** Stops the clock for this test. From then on, time moves only by `advance`. */
export function stopTime() {
  vi.useFakeTimers({
    now: START,
    toFake: ['Date', 'performance', 'setTimeout', 'clearTimeout', 'setInterval', 'clearInterval'],
  });
  onTestFinished(() => vi.useRealTimers());
}

/**
 * Runs topologies with no broker. What one writes is handed at once to those that read it, and is kept for the test
 * to look at. Call `stopTime` before the topologies are made.
 */
export class TopologyDriver {
  /** The batches that have been handed in and whose receipts have not come back. */
  unfinished = 0;
  #inlets = new Map();
  #written = new Map();
  #listeners = new Map();
  #assignment$ = new ReplaySubject(1);
  #topologies;
  #failure;
  #ended = false;

  constructor(...topologies) {
    this.#topologies = topologies;
    const input = { from: (topic) => this.#inlet(topic), assignment$: this.#assignment$, full$: new Subject() };
    merge(...topologies.map((topology) => topology.build(input))).subscribe({
      next: (output) => this.#publish(output),
      error: (error) => {
        this.#failure = error;
      },
      complete: () => {
        this.#ended = true;
      },
    });
    this.assign([0]);
  }

  assign(partitions) {
    this.#assignment$.next(partitions);
  }

  /** Hands one batch to each topology that reads the topic. */
  send(topic, values, partition = 0) {
    for (const inlet of this.#inlets.get(topic.name) ?? []) {
      this.unfinished++;
      const receipt = () => void this.unfinished--;
      inlet.next({ partition, values, receipt, abandon: receipt });
    }
  }

  /** Every value that has been written to the topic. */
  read(topic) {
    return this.#written.get(topic.name) ?? [];
  }

  /** Follows a table as a worker would. */
  follow(topic, onChange) {
    this.#listeners.set(topic.name, [...(this.#listeners.get(topic.name) ?? []), onChange]);
  }

  async advance(ms = 0) {
    await vi.advanceTimersByTimeAsync(ms);
    if (this.#failure) throw this.#failure;
  }

  /** Ends the inputs, and moves time until the topologies have finished and closed. */
  async stop() {
    this.#assignment$.complete();
    for (const inlet of [...this.#inlets.values()].flat()) inlet.complete();
    while (!this.#ended) await this.advance(100);
    let closed = false;
    const closing = Promise.all(this.#topologies.map((topology) => topology.close?.())).finally(() => {
      closed = true;
    });
    while (!closed) await this.advance(100);
    await closing;
  }

  #inlet(topic) {
    const inlet = new Subject();
    this.#inlets.set(topic.name, [...(this.#inlets.get(topic.name) ?? []), inlet]);
    return inlet;
  }

  #publish({ writes, receipts }) {
    for (const { topic, key, value } of writes) {
      if (!this.#written.get(topic.name)?.push(value)) this.#written.set(topic.name, [value]);
      for (const onChange of this.#listeners.get(topic.name) ?? []) onChange(key, value);
      if (value !== null) queueMicrotask(() => this.send(topic, [value]));
    }
    for (const redeem of receipts) redeem();
  }
}
