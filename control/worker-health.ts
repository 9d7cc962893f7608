import type { WorkerSettings } from '../schemas/settings/worker.ts';
import type { Log } from '../support/log.ts';
import { fileBudget } from './budget.ts';
import { limitHeapGrowth } from './heap-growth.ts';
import { type EndedRequest, NetworkBreaker } from './network-breaker.ts';
import type { Outcome } from './outcome.ts';
import { VitalsMonitor } from './vitals-monitor.ts';
import { afterVitals, UNSTRAINED, type Vitals } from './worker-breaker.ts';

interface Options {
  settings: Pick<WorkerSettings, 'control' | 'concurrency'>;
  log: Log;
}

/** The breakers on Weir's own side: one for the worker, and one for its network. */
export class WorkerHealth {
  readonly #options: Options;
  readonly #network: NetworkBreaker;
  readonly #monitor: VitalsMonitor;
  readonly #maxOpen = fileBudget().requests;
  #worker = UNSTRAINED;
  #open = 0;

  constructor(options: Options) {
    const { control } = options.settings;
    this.#options = options;
    this.#network = new NetworkBreaker(control);
    this.#monitor = new VitalsMonitor(
      control.memoryLimit,
      () => this.#open > 0,
      (vitals) => this.#heed(vitals),
    );
  }

  admits(now: number): boolean {
    return this.#open < Math.min(this.#worker.allowance, this.#maxOpen) && this.#network.admits(now);
  }

  ownDelayMs(): number {
    return this.#monitor.ownDelayMs();
  }

  started(now: number): void {
    this.#open++;
    this.#network.started(now);
    this.#monitor.watch();
  }

  /** Returns the outcome, with its blame moved to Weir's own side if the network is down. */
  ended(outcome: Outcome, request: EndedRequest, now: number): Outcome {
    const { log } = this.#options;
    const wasDown = this.#network.isOpen;
    const judged = this.#network.judge(outcome, request, now);
    this.#open--;
    if (this.#network.isOpen && !wasDown) log.warn(`Pausing, since the network seems to be down: ${outcome.detail}`);
    if (wasDown && !this.#network.isOpen) log.info('Resuming after the pause for the network');
    return judged;
  }

  #heed(vitals: Vitals): void {
    const { settings, log } = this.#options;
    const was = this.#worker.state;
    limitHeapGrowth(vitals.memoryShare);
    this.#worker = afterVitals(this.#worker, vitals, Date.now(), settings);
    const { state, cause } = this.#worker;
    if (was === 'closed' && state === 'open') log.warn(`This worker is cutting its intake: ${cause}`);
    if (was !== 'closed' && state === 'closed') log.info('This worker has recovered');
  }
}
