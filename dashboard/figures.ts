import { readBacklogs } from '../frontier/queues/backlogs.ts';
import { readBreakers } from '../monitor/breakers.ts';
import type { Facts } from '../runtime/account/facts.ts';
import { readFacts } from '../runtime/account/read-facts.ts';
import { graph } from '../topologies/graph.ts';
import { AnswerCache } from './answer-cache.ts';
import type { Crawl } from './figures/crawl.ts';
import { readFleet } from './figures/fleet.ts';
import { readPool } from './figures/pool.ts';
import { periodOf } from './figures/traffic.ts';
import type { Lifetime } from './lifetime.ts';
import { Searches } from './pages/search.ts';
import type { Reachability } from './readiness.ts';

/** What the routes and the metrics read from, and the readings that several of them share. */
export class Figures {
  readonly searches: Searches;
  readonly #cache = new AnswerCache({ ageFactor: 5 });

  constructor(
    readonly crawl: Crawl,
    readonly checkBackends: () => Promise<Reachability>,
    readonly lifetime: Lifetime,
  ) {
    this.searches = new Searches(crawl.warehouse);
  }

  shared<Answer>(key: unknown[], work: () => Promise<Answer>): Promise<Answer> {
    return this.#cache.ask(JSON.stringify(key), work);
  }

  /** Call this after a change, so that no later answer is from before it. */
  forget(): void {
    this.#cache.clear();
    this.searches.clear();
  }

  facts(job: string): Promise<Facts> {
    return this.shared(['facts', job], () => readFacts(graph, this.crawl, job, Date.now()));
  }

  /** The facts that were read last, however old they are. */
  lastFacts(job: string): Facts | undefined {
    return this.#cache.last(JSON.stringify(['facts', job]));
  }

  fleet() {
    return this.shared(['fleet'], () => readFleet(this.crawl, Date.now()));
  }

  pool() {
    return this.shared(['pool'], () => readPool(this.crawl.records));
  }

  breakers() {
    return this.shared(['breakers'], () => readBreakers(this.crawl.warehouse, Date.now()));
  }

  backlogs(named: string[] = []) {
    const { frontier, records } = this.crawl;
    return this.shared(['backlogs', named], () => readBacklogs(frontier, records.bus.partitions, named));
  }

  async period({ job, span }: { job: string; span: number }) {
    const { workers } = await this.fleet();
    return periodOf(this.crawl.warehouse, job, span, workers.length > 0 ? Date.now() : undefined);
  }
}
