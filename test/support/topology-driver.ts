import { Subject } from 'rxjs';
import { onTestFinished, vi } from 'vitest';
import { toTable } from '../../operators/table.ts';
import { checkDeclared } from '../../runtime/runner/publisher.ts';
import { StageInput } from '../../runtime/runner/stage-input.ts';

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
 * Runs stages with no broker. What one writes is handed at once to those that read it, and is kept for the test to look
 * at. It also stands in for a worker's tables. Call `stopTime` first.
 */
export class TopologyDriver {
  /** The batches that have been handed in and whose receipts have not come back. */
  unfinished = 0;
  #running = [];
  #written = new Map();
  #compacted = new Map();
  #tables = new Map();
  #partitions = [0];
  #sent = 0;
  #failure;

  /** Gives the stage's input, and a way to kill it. */
  async add(stage, context) {
    const input = await StageInput.open(stage, this);
    const topology = await stage.build(input, context);
    const running = { stage, input, topology, hasEnded: false };
    const subscription = topology.output$.subscribe({
      next: (output) => this.#output(stage, output),
      error: (error) => {
        this.#failure = error;
      },
      complete: () => Object.assign(running, { hasEnded: true }),
    });
    this.#running.push(running);
    input.assign(this.#partitions);
    const kill = () => {
      subscription.unsubscribe();
      this.#running = this.#running.filter((other) => other !== running);
    };
    return { input, kill };
  }

  assign(partitions) {
    this.#partitions = partitions;
    for (const { input } of this.#running) input.assign(partitions);
  }

  /** Hands one batch to each stage that reads the topic. */
  send(topic, values, partition = 0) {
    const offsets = values.map(() => this.#sent++);
    for (const { input } of this.#running.filter(({ stage }) => stage.reads.includes(topic))) {
      this.unfinished++;
      const receipt = () => void this.unfinished--;
      input.send(topic, { partition, values, offsets, receipt, abandon: receipt });
    }
  }

  /** Every value that has been written to the topic. */
  read(topic) {
    return this.#written.get(topic.name) ?? [];
  }

  /** The latest value of each key that has not been deleted. */
  compacted(topic) {
    return this.#compacted.get(topic) ?? this.#compacted.set(topic, new Map()).get(topic);
  }

  publish(writes) {
    for (const { topic, key, value } of writes) {
      if (!this.#written.get(topic.name)?.push(value)) this.#written.set(topic.name, [value]);
      if (value === null) this.compacted(topic).delete(key);
      else this.compacted(topic).set(key, value);
      if (topic.kind === 'table') this.setRow(topic, key, value);
      else if (value !== null) queueMicrotask(() => this.send(topic, [value]));
    }
  }

  async follow(topic) {
    return this.#tableOf(topic).table;
  }

  rowsOf(topic) {
    return this.#tableOf(topic).table.rows;
  }

  setRow(topic, key, value) {
    this.#tableOf(topic).change$.next({ key, value });
  }

  async advance(ms = 0) {
    await vi.advanceTimersByTimeAsync(ms);
    if (this.#failure) throw this.#failure;
  }

  /** Ends the inputs, and moves time until the stages have finished and closed. */
  async stop() {
    for (const { input } of this.#running) input.stop$.next();
    for (const { input } of this.#running) input.end();
    while (!this.#running.every(({ hasEnded }) => hasEnded)) await this.advance(100);
    let closed = false;
    const closing = Promise.all(this.#running.map(({ topology }) => topology.close?.())).finally(() => {
      closed = true;
    });
    while (!closed) await this.advance(100);
    await closing;
  }

  #tableOf(topic) {
    if (!this.#tables.has(topic)) {
      const change$ = new Subject();
      this.#tables.set(topic, { change$, table: toTable(change$) });
    }
    return this.#tables.get(topic);
  }

  #output(stage, { writes, checkpoint, receipts }) {
    const all = checkpoint ? [...writes, checkpoint] : writes;
    try {
      for (const record of all) checkDeclared(stage, record);
    } catch (error) {
      this.#failure = error;
    }
    this.publish(all);
    for (const redeem of receipts) redeem();
  }
}
