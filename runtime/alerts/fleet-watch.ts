import { selectorOf } from '../../egress/pool/job-plan.ts';
import { isFirstFetch, readGroup } from '../../frontier/queues/queue-kinds.ts';
import { PoolWatch } from '../../monitor/dry-pools.ts';
import type { Finding } from '../../monitor/finding.ts';
import { StallWatch } from '../../monitor/stalls.ts';
import { alertKey } from '../../schemas/records/alert.ts';
import { tombstone } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { oneAtATime } from '../../support/one-at-a-time.ts';
import { liveWorkers } from '../heartbeat.ts';
import { readLags } from '../progress.ts';
import type { AlertContext } from './alert-context.ts';
import { TrialWatch } from './trial-watch.ts';

const REMEMBERED_ALERTS = 200;
const PRUNE_EVERY_MS = 10 * 60_000;

/** The alerts that concern the whole fleet. The longest-running worker checks them, so that each is raised once. */
export class FleetWatch {
  #ofFleet: Finding[] = [];
  #ofTrials: Finding[] = [];
  readonly #context: AlertContext;
  #stalls = new StallWatch();
  readonly #pools = new PoolWatch();
  readonly #trials: TrialWatch;
  #pruneAt = 0;

  constructor(context: AlertContext) {
    this.#context = context;
    this.#trials = new TrialWatch(context);
  }

  get findings(): Finding[] {
    return [...this.#ofFleet, ...this.#ofTrials];
  }

  /** While a back end is out of reach, one check waits for it and the last findings stand. */
  readonly check = oneAtATime(() => this.#check());

  async #check(): Promise<void> {
    const { records, graph, settings, workerId } = this.#context;
    const workers = await liveWorkers(records, Date.now());
    const [eldest] = workers.sort((a, b) => a.started_at - b.started_at || a.worker.localeCompare(b.worker));
    if (eldest?.worker !== workerId) {
      this.#ofFleet = [];
      this.#ofTrials = [];
      this.#stalls = new StallWatch();
      return;
    }
    const [lags, scores, needed] = await Promise.all([
      readLags(records, graph.edges),
      records.readTable(topics.ipScores),
      this.#neededPools(),
    ]);
    const { stallTime, minPoolShare } = settings.alerts;
    this.#ofFleet = [
      ...this.#stalls.check(lags, stallTime, Date.now()),
      ...this.#pools.check(scores, needed, minPoolShare),
    ];
    if (Date.now() >= this.#pruneAt) await this.#prune(new Set(workers.map(({ worker }) => worker)));
    this.#ofTrials = await this.#trials.check(Date.now());
  }

  async #neededPools(): Promise<string[]> {
    const { settings, frontier, jobs } = this.#context;
    if (settings.proxies.length === 0) return [];
    const groups = Object.keys((await frontier.totals()).groups).map(readGroup);
    const waiting = groups.filter(({ kind }) => isFirstFetch(kind)).map(({ job }) => jobs.get(job));
    return waiting
      .filter(({ record }) => !record.paused)
      .map((job) => selectorOf(job.name, job.settings, settings.proxies).pool);
  }

  async #prune(living: Set<string>): Promise<void> {
    const { records, bus } = this.#context;
    this.#pruneAt = Date.now() + PRUNE_EVERY_MS;
    const old = (await bus.readTable(topics.alerts))
      .filter(({ ended_at, worker }) => ended_at !== null || !living.has(worker))
      .sort((a, b) => b.started_at - a.started_at)
      .slice(REMEMBERED_ALERTS);
    if (old.length > 0) await records.publish(old.map((alert) => tombstone(topics.alerts, alertKey(alert))));
  }
}
