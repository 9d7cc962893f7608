import { filter, map, NEVER, Subject } from 'rxjs';

/**
 * Runs a stage behind logs of its own, as a consumer group would, so that a test can hold it back and kill it.
 * A stage that is cut off goes on working, but nothing that it writes is published or committed.
 * With `publishes`, its writes still get out, as when a worker dies between publishing and committing.
 */
export async function restartable(stage, driver, context) {
  const logs = new Map(stage.reads.map((topic) => [topic, { values: [], sent: 0, committed: 0, isHeld: false }]));
  let inlets;
  let running;
  let cut;

  function deliver(topic) {
    const log = logs.get(topic);
    if (!running || log.isHeld || log.sent === log.values.length) return;
    const [values, end] = [log.values.slice(log.sent), log.values.length];
    const offsets = values.map((_, index) => log.sent + index);
    log.sent = end;
    const batch = { end, isDone: false };
    const { open } = log;
    open.push(batch);
    function receipt() {
      batch.isDone = true;
      while (open[0]?.isDone) log.committed = open.shift().end;
    }
    inlets.get(topic).next({ partition: 0, values, offsets, receipt, abandon() {} });
  }

  async function start() {
    for (const log of logs.values()) log.open = [];
    inlets = new Map(stage.reads.map((topic) => [topic, new Subject()]));
    async function build(input) {
      const { output$ } = await stage.build(Object.assign(input, { from: (topic) => inlets.get(topic) }), context);
      const published$ = output$.pipe(filter(() => !cut || cut.publishes));
      return { output$: published$.pipe(map((output) => (cut ? { ...output, receipts: [] } : output))) };
    }
    running = await driver.add({ ...stage, build }, context);
    for (const topic of stage.reads) deliver(topic);
  }

  function record(input) {
    for (const [topic, log] of logs)
      input.from(topic).subscribe(({ values }) => log.values.push(...values) && deliver(topic));
    return { output$: NEVER };
  }

  await driver.add({ reads: stage.reads, build: record }, context);
  await start();
  return {
    hold: (topic) => Object.assign(logs.get(topic), { isHeld: true }),
    release() {
      for (const [topic, log] of logs) Object.assign(log, { isHeld: false }) && deliver(topic);
    },
    cutOff({ publishes = false } = {}) {
      cut = { publishes };
    },
    /** Reads again from the last commit, or from `back` records before it. */
    async restart(back = 0) {
      running.kill();
      running = undefined;
      cut = undefined;
      for (const log of logs.values()) log.sent = log.committed = Math.max(0, log.committed - back);
      await start();
    },
  };
}
